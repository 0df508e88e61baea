// flags: -Xmx24m
import java.lang.ref.WeakReference;

/** The string table keeps no string alive, and loses none that is. */
public class InternedStrings {
    static String name(int number) {
        return "an interned string whose number is " + number + ".".repeat(200);
    }

    static volatile Object garbage;

    static void makeGarbage() {
        for (int i = 0; i < 3000; i++) {
            garbage = new byte[1024];
        }
    }

    /** A few names die and come back again and again, and each must outlast the collections while it is held. */
    static int revive() {
        int found = 0;
        for (int round = 0; round < 60; round++) {
            String held = name(-2 - (round % 5)).intern();
            makeGarbage();
            if (round % 7 == 0) {
                System.gc();
            }
            found += name(-2 - (round % 5)).intern() == held ? 1 : 0;
        }
        return found;
    }

    public static void main(String[] args) {
        String[] kept = new String[2000];
        WeakReference<String> dropped = new WeakReference<>(name(-1).intern());
        // Together these are twice the size of the heap.
        for (int number = 0; number < 100 * kept.length; number++) {
            String interned = name(number).intern();
            if (number % 100 == 0) {
                kept[number / 100] = interned;
            }
        }
        System.gc();
        int found = 0;
        for (int i = 0; i < kept.length; i++) {
            found += name(100 * i).intern() == kept[i] ? 1 : 0;
        }
        String again = name(-1);
        System.out.println("found " + found + ", dropped " + dropped.refersTo(null) + " " + (again.intern() == again));
        System.out.println("revived " + revive());
    }
}
