/** The superclass in Hot. The tests also compile a second version, with the marked lines changed. */
abstract class Shape {
    // Another version has more fields here.
    int border = 1;

    int margin() {
        return border * 100;
    }

    abstract int area();
}
