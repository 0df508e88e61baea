// flags: -Xmx256m
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;

/** The collections library, streams and lambdas. */
public class Containers {
    record Order(int id, String customer, int quantity, long cents) {}

    static final List<Order> ORDERS = new ArrayList<>();

    /** Indexes all orders by customer and by price, then queries the indexes. */
    static long maps(int n) {
        long sum = 0;
        for (int round = 0; round < n; round++) {
            Map<String, List<Order>> byCustomer = new HashMap<>();
            TreeMap<Long, Order> byPrice = new TreeMap<>();
            for (Order order : ORDERS) {
                byCustomer.computeIfAbsent(order.customer, k -> new ArrayList<>()).add(order);
                byPrice.put(order.cents, order);
            }
            for (List<Order> orders : byCustomer.values()) {
                for (Order order : orders) {
                    Map.Entry<Long, Order> cheaper = byPrice.lowerEntry(order.cents - (round % 100));
                    if (cheaper != null) {
                        sum += byCustomer.get(cheaper.getValue().customer).size();
                    }
                }
            }
        }
        return sum;
    }

    static long streams(int n) {
        long sum = 0;
        for (int round = 0; round < n; round++) {
            int minimum = round % 3;
            Map<String, Long> revenue = ORDERS.stream()
                .filter(order -> order.quantity > minimum)
                .collect(Collectors.groupingBy(Order::customer, Collectors.summingLong(o -> o.quantity * o.cents)));
            sum += revenue
                .entrySet()
                .stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed().thenComparing(Map.Entry::getKey))
                .limit(10)
                .mapToLong(e -> e.getValue() + e.getKey().length())
                .sum();
            sum += ORDERS.stream().map(Order::quantity).distinct().count();
            sum += ORDERS.stream().max(Comparator.comparingLong(Order::cents)).orElseThrow().id;
        }
        return sum;
    }

    /** One thread, so this measures the generated code and not the cache protocol. */
    static long concurrent(int n) {
        ConcurrentHashMap<Integer, AtomicLong> counters = new ConcurrentHashMap<>();
        AtomicLong evicted = new AtomicLong();
        long seed = 9;
        for (int i = 0; i < n; i++) {
            seed = Harness.next(seed);
            Integer key = Harness.pick(seed, 2048);
            if (counters.computeIfAbsent(key, k -> new AtomicLong()).addAndGet(i & 7) > 24) {
                evicted.accumulateAndGet(counters.remove(key).get(), Long::sum);
            }
        }
        return evicted.get() * 4096 + counters.size();
    }

    public static void main(String[] args) throws Exception {
        Harness.init(args, 1.2);
        long seed = 1;
        for (int id = 0; id < 2000; id++) {
            seed = Harness.next(seed);
            ORDERS.add(
                new Order(
                    id,
                    "customer-" + Harness.pick(seed, 300),
                    1 + (int) ((seed >> 20) & 7),
                    (seed >> 24) & 0xFFFF
                )
            );
        }
        Harness.time("maps", 3, Containers::maps);
        Harness.time("streams", 3, Containers::streams);
        Harness.time("concurrent-map", 20_000, Containers::concurrent);
    }
}
