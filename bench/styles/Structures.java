// flags: -Xmx256m
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Graphs, trees, sorting and streams. */
public class Structures {
    static final int[] NUMBERS = new SplittableRandom(11).ints(4096, 0, 1 << 20).toArray();

    record Edge(int to, int length) {}

    record Visit(int node, int distance) {}

    static long shortestPaths(int n) {
        List<List<Edge>> graph = new ArrayList<>();
        for (int node = 0; node < 1024; node++) {
            graph.add(new ArrayList<>());
            for (int k = 4 * node; k < 4 * node + 4; k++) {
                graph.get(node).add(new Edge(NUMBERS[k] & 1023, 1 + (NUMBERS[k] >> 14)));
            }
        }
        long sum = 0;
        for (int i = 0; i < n; i++) {
            Map<Integer, Integer> settled = new HashMap<>();
            PriorityQueue<Visit> queue = new PriorityQueue<>(Comparator.comparingInt(Visit::distance));
            queue.add(new Visit(i & 1023, 0));
            while (!queue.isEmpty()) {
                Visit visit = queue.poll();
                if (settled.putIfAbsent(visit.node(), visit.distance()) == null) {
                    sum += visit.distance();
                    for (Edge edge : graph.get(visit.node())) {
                        queue.add(new Visit(edge.to(), visit.distance() + edge.length()));
                    }
                }
            }
        }
        return sum;
    }

    static void sink(int[] heap, int parent, int size) {
        for (int child = 2 * parent + 1; child < size; parent = child, child = 2 * child + 1) {
            if (child + 1 < size && heap[child + 1] > heap[child]) {
                child++;
            }
            if (heap[parent] >= heap[child]) {
                return;
            }
            swap(heap, parent, child);
        }
    }

    static void swap(int[] numbers, int i, int j) {
        int saved = numbers[i];
        numbers[i] = numbers[j];
        numbers[j] = saved;
    }

    static long sortNumbers(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            int[] heap = NUMBERS.clone(), sorted = NUMBERS.clone();
            for (int parent = heap.length / 2; parent >= 0; parent--) {
                sink(heap, parent, heap.length);
            }
            for (int size = heap.length - 1; size > 0; size--) {
                swap(heap, 0, size);
                sink(heap, 0, size);
            }
            Arrays.sort(sorted);
            Harness.check(Arrays.equals(heap, sorted), "both sorts agree");
            sum += Arrays.binarySearch(sorted, NUMBERS[i & 4095]);
        }
        return sum;
    }

    record Employee(String name, String office, int age, long salary) {}

    static final List<Employee> STAFF = Arrays.stream(NUMBERS, 0, 1000)
        .mapToObj(x -> new Employee(Integer.toString(x, 36), "office " + (x % 13), 20 + (x % 45), x))
        .toList();

    static long sortObjects(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            List<Employee> staff = new ArrayList<>(STAFF);
            staff.sort(Comparator.comparing(Employee::office).thenComparingInt(Employee::age));
            TreeMap<String, Employee> byName = new TreeMap<>();
            staff.forEach(employee -> byName.put(employee.name(), employee));
            sum += staff.get(i % 1000).salary() + byName.ceilingEntry("a").getValue().age();
        }
        return sum;
    }

    /** A search tree that is never changed: inserting copies the path. */
    record Tree(Tree left, int key, Tree right) {
        static Tree insert(Tree tree, int key) {
            if (tree == null) {
                return new Tree(null, key, null);
            }
            return key < tree.key
                ? new Tree(insert(tree.left, key), tree.key, tree.right)
                : new Tree(tree.left, tree.key, insert(tree.right, key));
        }

        static int height(Tree tree) {
            return tree == null ? 0 : 1 + Math.max(height(tree.left), height(tree.right));
        }
    }

    static long persistentTree(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            Tree tree = null;
            for (int k = 0; k < 1000; k++) {
                tree = Tree.insert(tree, NUMBERS[(i + k) & 4095]);
            }
            sum += Tree.height(tree);
        }
        return sum;
    }

    static long reports(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) {
            int youngest = 25 + (i & 7);
            Map<String, Long> payroll = STAFF.stream()
                .filter(employee -> employee.age() >= youngest)
                .collect(Collectors.groupingBy(Employee::office, Collectors.summingLong(Employee::salary)));
            String report = payroll
                .entrySet()
                .stream()
                .sorted(Map.Entry.comparingByValue())
                .map(entry -> String.format("%-10s %,12d", entry.getKey(), entry.getValue()))
                .collect(Collectors.joining("\n"));
            sum += report.length() + IntStream.range(0, 60).flatMap(k -> IntStream.range(k, youngest)).distinct().sum();
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.init(args, 1.0);
        Harness.time("shortest-paths", 3, Structures::shortestPaths);
        Harness.time("sort-numbers", 3, Structures::sortNumbers);
        Harness.time("sort-objects", 3, Structures::sortObjects);
        Harness.time("persistent-tree", 5, Structures::persistentTree);
        Harness.time("reports", 8, Structures::reports);
    }
}
