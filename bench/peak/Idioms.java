// flags: -Xmx256m
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Everyday idioms that are only cheap when the compiler sees through them. */
public class Idioms {
    record Vec(double x, double y, double z) {
        Vec plus(Vec o) {
            return new Vec(x + o.x, y + o.y, z + o.z);
        }
        Vec minus(Vec o) {
            return new Vec(x - o.x, y - o.y, z - o.z);
        }
        Vec times(double k) {
            return new Vec(x * k, y * k, z * k);
        }
        double dot(Vec o) {
            return x * o.x + y * o.y + z * o.z;
        }
    }

    record Sphere(Vec centre, double radius) {
        Optional<Vec> hit(Vec origin, Vec direction) {
            Vec offset = centre.minus(origin);
            Vec nearest = origin.plus(direction.times(offset.dot(direction) / direction.dot(direction)));
            Vec miss = nearest.minus(centre);
            return miss.dot(miss) < radius * radius ? Optional.of(miss) : Optional.empty();
        }
    }

    static final List<Sphere> SCENE = new ArrayList<>();

    /** One operation tests a ray against 32 spheres; none of the temporaries outlives it. */
    static long rays(int n) {
        double light = 0;
        for (int i = 0; i < n; i++) {
            Vec origin = new Vec(0, 0, -10), direction = new Vec(
                (i & 31) / 40.0 - 0.4,
                ((i >> 5) & 31) / 80.0 - 0.2,
                1
            );
            for (Sphere sphere : SCENE) {
                Optional<Vec> hit = sphere.hit(origin, direction);
                if (hit.isPresent()) {
                    light += hit.get().dot(new Vec(0.5, 0.7, 0.1));
                }
            }
        }
        return Double.doubleToLongBits(light);
    }

    static final class Rejected extends Exception {
        final int code;

        Rejected(int code, boolean withTrace) {
            super(null, null, false, withTrace);
            this.code = code;
        }
    }

    static int unwound;

    static int validate(int request, int depth) throws Rejected {
        try {
            if (depth > 0) {
                return validate(request, depth - 1) + 1;
            }
            if (request % 4 == 0) {
                throw new Rejected(request, request % 16 == 0);
            }
            return request;
        } finally {
            unwound++;
        }
    }

    /** Every fourth request throws through up to six frames; a quarter of those record a trace. */
    static long exceptions(int n) {
        long sum = 0;
        unwound = 0;
        for (int i = 0; i < n; i++) {
            try {
                sum += validate(i, i % 7 % 6);
            } catch (Rejected e) {
                sum -= e.code;
            }
        }
        return sum * 31 + unwound;
    }

    public static void main(String[] args) throws Exception {
        Harness.init(args, 1.2);
        for (int i = 0; i < 32; i++) {
            SCENE.add(new Sphere(new Vec((i % 8) - 3.5, i / 8 - 1.5, i % 3), 0.6));
        }
        Harness.time("small-objects", 1_000, Idioms::rays);
        Harness.time("exceptions", 2_000, Idioms::exceptions);
    }
}
