// flags: -Xms256m -Xmx256m

/** Allocation of objects that die young. They pass through a ring, so they really escape. */
public class Allocation {
    record Pair(int left, long right) {}

    record Tree(Tree left, Tree right) {
        static Tree build(int depth) {
            return depth == 0 ? new Tree(null, null) : new Tree(build(depth - 1), build(depth - 1));
        }

        int count() {
            return left == null ? 1 : 1 + left.count() + right.count();
        }
    }

    static volatile Object published;

    static long objects(int n) {
        Pair[] ring = new Pair[64];
        published = ring;
        long sum = 0;
        for (int i = 0; i < n; i++) {
            Pair previous = ring[i & 63];
            if (previous != null) {
                sum += previous.left + previous.right;
            }
            ring[i & 63] = new Pair(i, 3L * i);
        }
        return sum;
    }

    /** Byte arrays of minimum + [0, spread) bytes, of which the last `kept` stay reachable. */
    static long arrays(int minimum, int spread, int kept, int n) {
        byte[][] ring = new byte[kept][];
        published = ring;
        long seed = 5, sum = 0;
        for (int i = 0; i < n; i++) {
            seed = Harness.next(seed);
            byte[] previous = ring[i & (kept - 1)];
            if (previous != null) {
                sum += previous.length + previous[0] + previous[previous.length - 1];
            }
            byte[] array = new byte[minimum + Harness.pick(seed, spread)];
            array[0] = (byte) i;
            ring[i & (kept - 1)] = array;
        }
        return sum;
    }

    /** One operation builds and walks a tree of 32767 nodes. */
    static long trees(int n) {
        long nodes = 0;
        for (int i = 0; i < n; i++) {
            Tree tree = Tree.build(14);
            published = tree;
            nodes += tree.count();
        }
        return nodes;
    }

    public static void main(String[] args) throws Exception {
        Harness.init(args, 0.7);
        Harness.time("objects", 50_000, Allocation::objects);
        try (Harness.Team team = new Harness.Team(2, (id, n) -> objects(n))) {
            Harness.time("objects-t2", 50_000, team);
        }
        Harness.time("arrays", 20_000, n -> arrays(16, 240, 64, n));
        Harness.time("humongous", 12, n -> arrays(1 << 20, 5 << 20, 4, n));
        if (Harness.selected("binary-trees")) {
            Tree longLived = Tree.build(19);
            Harness.time("binary-trees", 3, Allocation::trees);
            Harness.check(longLived.count() == (1 << 20) - 1, "the long-lived tree is damaged");
        }
    }
}
