import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;

/** How helpful messages spell what was null: parameters, locals, chains, indices and merged values. */
public class NullPointerMessages {
    static class Node {
        static Node root;
        Node next;
        Node[] children = new Node[200];
        int[] order = { 0 };
        long weight;

        Node find(StringBuilder key, String[][] path, Objects unused, double limit) {
            return null;
        }

        int afterWide(long skipped, String text) {
            return text.length();
        }

        long ofThis() {
            return next.weight;
        }
    }

    static int rewrittenLater(String text, int count) {
        int total = 0;
        for (int i = 0; i < count; i++) {
            total += text.length();
            text = null;
        }
        return total;
    }

    static int rewrittenOnOnePath(String text, boolean rewrite) {
        if (rewrite) {
            text = null;
        }
        return text.length();
    }

    static int inHandler(String text) {
        text = null;
        try {
            throw new IllegalStateException();
        } catch (IllegalStateException e) {
            return text.length();
        }
    }

    static int afterSwitch(int key, Object[] items) {
        return switch (key) {
            case 1, 2 -> 0;
            case 1000 -> ((String) items[key++ % 1]).length();
            default -> ((List<?>) items[key]).size();
        };
    }

    static void show(Supplier<Object> action) {
        try {
            System.out.println(action.get());
        } catch (NullPointerException e) {
            System.out.println(e.getMessage());
        }
    }

    public static void main(String[] args) {
        Node node = new Node();
        Node last = node;
        for (int i = 0; i < 7; i++) {
            last = last.children[1] = new Node();
        }
        Node ring = new Node();
        ring.next = ring;
        show(() -> node.afterWide(1, null));
        show(node::ofThis);
        show(() -> rewrittenLater(null, 2));
        show(() -> rewrittenOnOnePath(null, false));
        show(() -> inHandler(""));
        show(() -> afterSwitch(1000, new Object[1]));
        show(() -> afterSwitch(0, new Object[1]));
        show(() -> Node.root.weight += 2);
        show(() -> (args.length == 0 ? node.next : Node.root).weight);
        show(() -> ring.next.next.next.next.next.next.children[0].weight);
        show(() -> node.children[1].children[1].children[1].children[150].weight = 1);
        show(() -> node.children[node.order[node.order[0]]].weight);
        show(() -> node.children[List.of().size()].weight);
        show(() -> node.children[node.order.length + 1].weight);
        show(() -> node.find(null, null, null, 0).find(null, null, null, 1));
        show(() -> new Node().next.order[0]);
        show(() -> (new Node[1])[0].weight);
        show(() -> (new double[1][])[0][0]++);
        show(() -> (new boolean[1][])[0][0] = true);
        show(() -> (new int[1][])[0].clone());
        show(() -> (new char[1][])[0].length);
        show(() -> Objects.requireNonNull(null));
        show(() -> new NullPointerException().getMessage());
        show(() -> {
            System.arraycopy(null, 0, args, 0, 0);
            return null;
        });
        Node missing = null;
        show(() -> {
            java.util.function.ToLongFunction<Node> hiddenFrame = Node::ofThis;
            return hiddenFrame.applyAsLong(missing);
        });
    }
}
