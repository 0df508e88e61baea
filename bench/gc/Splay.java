// flags: -Xms1g -Xmx1g

/**
 * A splay tree with about 100 MB live. Each operation inserts one key and removes another, and
 * every access rewires old nodes all the way to the root.
 */
public class Splay {
    record Payload(Payload left, Payload right, int[] data) {
        static Payload build(int depth, int key) {
            if (depth == 0) {
                return new Payload(null, null, new int[] { key, 1, 2, 3, 4, 5, 6, 7, 8, 9 });
            }
            return new Payload(build(depth - 1, key), build(depth - 1, key), null);
        }

        int key() {
            return data != null ? data[0] : right.key();
        }
    }

    static final class Node {
        final int key;
        final Payload payload;
        Node left, right;

        Node(int key, Payload payload) {
            this.key = key;
            this.payload = payload;
        }
    }

    static final int SIZE = 120_000;
    static final Node HEADER = new Node(0, null);
    static Node root;
    static int inserted;

    /** A permutation of the ints, so keys never repeat. */
    static int keyOf(int serial) {
        int x = serial * 0x9E3779B1;
        return (x ^ (x >>> 15)) * 0x2C1B3C6D;
    }

    /** Top-down splay: returns the tree with key, or a neighbour of it, at the root. */
    static Node splay(Node top, int key) {
        Node smaller = HEADER, larger = HEADER;
        while (key != top.key) {
            if (key < top.key) {
                if (top.left != null && key < top.left.key) {
                    Node child = top.left;
                    top.left = child.right;
                    child.right = top;
                    top = child;
                }
                if (top.left == null) {
                    break;
                }
                larger.left = top;
                larger = top;
                top = top.left;
            } else {
                if (top.right != null && key > top.right.key) {
                    Node child = top.right;
                    top.right = child.left;
                    child.left = top;
                    top = child;
                }
                if (top.right == null) {
                    break;
                }
                smaller.right = top;
                smaller = top;
                top = top.right;
            }
        }
        smaller.right = top.left;
        larger.left = top.right;
        top.left = HEADER.right;
        top.right = HEADER.left;
        HEADER.left = HEADER.right = null;
        return top;
    }

    static void insert() {
        int key = keyOf(inserted++);
        Node node = new Node(key, Payload.build(3, key));
        if (root != null) {
            Node near = splay(root, key);
            if (key < near.key) {
                node.left = near.left;
                node.right = near;
                near.left = null;
            } else {
                node.right = near.right;
                node.left = near;
                near.right = null;
            }
        }
        root = node;
    }

    static void remove(int key) {
        Node node = splay(root, key);
        Harness.check(node.key == key && node.payload.key() == key, "a node is lost or damaged");
        if (node.left == null) {
            root = node.right;
        } else {
            root = splay(node.left, key);
            root.right = node.right;
        }
    }

    static long churn(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            remove(keyOf(inserted - SIZE));
            sum = sum * 31 + root.key;
            insert();
        }
        return sum;
    }

    static int verify(Node node, long low, long high) {
        if (node == null) {
            return 0;
        }
        Harness.check(low < node.key && node.key < high && node.payload.key() == node.key, "the tree is damaged");
        return 1 + verify(node.left, low, node.key) + verify(node.right, node.key, high);
    }

    public static void main(String[] args) throws Exception {
        Harness.init(args, 2.8);
        if (!Harness.selected("splay")) {
            return;
        }
        while (inserted < SIZE) {
            insert();
        }
        Harness.stalls("splay", 10_000, 8, Splay::churn);
        Harness.check(verify(root, Long.MIN_VALUE, Long.MAX_VALUE) == SIZE, "wrong tree size");
    }
}
