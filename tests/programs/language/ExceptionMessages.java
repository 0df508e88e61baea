// javac: -g
import java.util.*;

/** The messages of exceptions that the VM itself raises, including helpful NullPointerException messages. */
public class ExceptionMessages {
    static class Node {
        Node next;
        int value;
        long[] longs;
        Node[][] grid = new Node[2][2];

        Node self() {
            return this;
        }

        Node none(int a, String[] b, List<?> c) {
            return null;
        }
    }

    static Node root;
    static Object sink;

    static void show(Runnable action) {
        try {
            action.run();
            System.out.println("no exception");
        } catch (Throwable t) {
            System.out.println(t);
        }
    }

    public static void main(String[] args) {
        Node node = new Node();
        show(() -> sink = root.next);
        show(() -> node.next.value = 1);
        show(() -> sink = node.self().next.next);
        show(() -> sink = node.longs[0]);
        show(() -> node.longs[0] = 1);
        show(() -> sink = node.longs.length);
        show(() -> {
            int i = 1;
            node.grid[i][0].self();
        });
        show(() -> node.none(1, null, null).none(2, null, null));
        show(() -> {
            List<String> list = null;
            list.add(0, "x");
        });
        show(() -> {
            Integer boxed = null;
            int plain = boxed;
        });
        show(() -> {
            RuntimeException e = null;
            throw e;
        });
        show(() -> {
            Object lock = null;
            synchronized (lock) {
                sink = 1;
            }
        });
        show(() -> {
            byte[] bytes = null;
            bytes[0]++;
        });
        show(() -> {
            String s = null;
            switch (s) {
                case "a":
            }
        });
        show(() -> sink = (args.length == 0 ? node.next : root).value);
        show(() -> sink = ((Node) null).value);
        show(() -> {
            throw new NullPointerException();
        });
        show(() -> sink = (new int[3])[3]);
        show(() -> (new Object[0])[-1] = null);
        show(() -> sink = new double[args.length - 5]);
        show(() -> sink = new int[1][-2]);
        show(() -> sink = 1 / args.length);
        show(() -> sink = 1L % args.length);
        show(() -> sink = (String) (Object) 1);
        show(() -> sink = (Runnable) node);
        show(() -> sink = (Node) (Object) "s");
        show(() -> sink = (long[]) (Object) new int[0]);
        show(() -> sink = (Node[]) (Object) new ExceptionMessages[0][]);
        show(() -> ((Object[]) new String[1])[0] = node);
        show(() -> System.arraycopy(new int[2], 1, new int[5], 0, 2));
        show(() -> System.arraycopy(new Object[2], 0, new Object[5], -1, 1));
        show(() -> System.arraycopy(new byte[2], 0, new byte[5], 0, -1));
        show(() -> System.arraycopy(new int[2], 0, new long[2], 0, 1));
        show(() -> System.arraycopy("s", 0, new long[2], 0, 1));
        show(() -> System.arraycopy(new Object[] { 1 }, 0, new String[1], 0, 1));
        show(() -> sink = new long[Integer.MAX_VALUE]);
        show(() -> node.notify());
        show(() -> {
            try {
                Thread.sleep(-1);
            } catch (InterruptedException e) {}
        });
        show(() -> {
            try {
                sink = new ExceptionMessages().clone();
            } catch (CloneNotSupportedException e) {
                throw new Error(e);
            }
        });
    }
}
