// flags: -Xms512m -Xmx512m

/**
 * One reference store into a field, by the ages of holder and target. The old nodes span some
 * 32 MB, so many regions, and are aged by a full collection. The CPU figure includes whatever
 * background threads do with the dirtied cards.
 */
public class FieldStores {
    static final class Node {
        final int id;
        Node ref;
        long payload;

        Node(int id) {
            this.id = id;
        }
    }

    static final int OLD = 1 << 20, FEW = 256;
    static Node[] old;
    static int rounds;
    static volatile Node[] published;

    static Node[] fresh(int count) {
        Node[] nodes = new Node[count];
        for (int i = 0; i < count; i++) {
            nodes[i] = new Node(i);
        }
        published = nodes;
        return nodes;
    }

    static Node[] slice(int from, int count) {
        Node[] nodes = new Node[count];
        System.arraycopy(old, from, nodes, 0, count);
        return nodes;
    }

    /** Stores into the holders in turn. Both lengths are powers of two. */
    static long cycle(Node[] holders, Node[] targets, int n) {
        int holderMask = holders.length - 1, targetMask = targets.length - 1;
        for (int i = 0; i < n; i++) {
            holders[i & holderMask].ref = targets[(i + (i >> 8)) & targetMask];
        }
        long sum = 0;
        for (int i = 0; i < Math.min(n, holders.length); i++) {
            Node target = holders[i].ref;
            sum = sum * 31 + (target == null ? -1 : target.id);
        }
        return sum;
    }

    /** Stores into old holders chosen at random. The salt makes every call store different targets. */
    static long scatter(Node[] targets, int n) {
        Node[] holders = old;
        int mask = targets.length - 1, salt = ++rounds * 7919;
        long seed = 1;
        for (int i = 0; i < n; i++) {
            seed = Harness.next(seed);
            holders[(int) (seed >>> 44)].ref = targets[((int) (seed >>> 20) + salt) & mask];
        }
        long sum = 0;
        seed = 1;
        for (int i = 0; i < Math.min(n, FEW); i++) {
            seed = Harness.next(seed);
            sum = sum * 31 + ((holders[(int) (seed >>> 44)].ref.id - salt) & mask);
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.init(args, 0.55);
        old = fresh(OLD);
        scatter(old, 2 * OLD); // Start from the steady state, in which most nodes point far away.
        System.gc();
        Node[] neighbours = slice(1000, 8), holders = slice(OLD / 4, FEW), distant = slice((OLD * 3) / 4, FEW);
        Harness.time("young-young", 20_000, n -> cycle(fresh(FEW), fresh(FEW), n));
        Harness.time("null", 20_000, n -> cycle(holders, new Node[FEW], n));
        Harness.time("old-old-same-card", 20_000, n -> cycle(neighbours, distant, n));
        Harness.time("old-young", 20_000, n -> cycle(holders, fresh(FEW), n));
        Harness.timeWithCpu("old-old-random-card", 20_000, n -> scatter(old, n));
        Harness.timeWithCpu("old-young-random-card", 20_000, n -> scatter(fresh(FEW), n));
    }
}
