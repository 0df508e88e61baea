import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Language features that are linked at run time. Timed as a whole process. */
public class Modern {
    record Planet(String name, String kind, double radius, int moons) {}

    public static void main(String[] args) {
        List<Planet> planets = List.of(
            new Planet("Venus", "rock", 6051.8, 0),
            new Planet("Earth", "rock", 6371.0, 1),
            new Planet("Mars", "rock", 3389.5, 2),
            new Planet("Uranus", "ice", 25362.0, 27),
            new Planet("Neptune", "ice", 24622.0, 14)
        );
        planets.stream().filter(p -> p.moons() > 0).map(p -> p.moons() + " around " + p).forEach(System.out::println);
        planets
            .stream()
            .collect(Collectors.groupingBy(Planet::kind, TreeMap::new, Collectors.averagingDouble(Planet::radius)))
            .forEach((kind, radius) -> System.out.println(String.format(Locale.ROOT, "%-5s %9.1f km", kind, radius)));
    }
}
