import static com.google.common.collect.testing.features.CollectionFeature.*;

import com.google.common.collect.*;
import com.google.common.collect.testing.*;
import com.google.common.collect.testing.features.*;
import com.google.common.collect.testing.google.*;
import java.util.*;
import java.util.function.Function;
import junit.framework.Test;
import org.junit.runner.*;

public class Suites {
    static Test list(String name, Function<List<String>, List<String>> make, Feature<?>... features) {
        return ListTestSuiteBuilder.using(
            new TestStringListGenerator() {
                @Override
                protected List<String> create(String[] elements) {
                    return make.apply(Arrays.asList(elements));
                }
            }
        )
            .named(name)
            .withFeatures(features)
            .withFeatures(CollectionSize.ANY, SERIALIZABLE)
            .createTestSuite();
    }

    static Test multiset(String name, Function<List<String>, Multiset<String>> make) {
        return MultisetTestSuiteBuilder.using(
            new TestStringMultisetGenerator() {
                @Override
                protected Multiset<String> create(String[] elements) {
                    return make.apply(Arrays.asList(elements));
                }
            }
        )
            .named(name)
            .withFeatures(CollectionSize.ANY, SERIALIZABLE, GENERAL_PURPOSE, ALLOWS_NULL_VALUES)
            .createTestSuite();
    }

    static Test sortedSet(String name, Function<List<String>, SortedSet<String>> make, Feature<?>... features) {
        return NavigableSetTestSuiteBuilder.using(
            new TestStringSortedSetGenerator() {
                @Override
                protected SortedSet<String> create(String[] elements) {
                    return make.apply(Arrays.asList(elements));
                }
            }
        )
            .named(name)
            .withFeatures(features)
            .withFeatures(CollectionSize.ANY, SERIALIZABLE, KNOWN_ORDER)
            .createTestSuite();
    }

    static Test map(String name, Function<Map<String, String>, Map<String, String>> make, Feature<?>... features) {
        return MapTestSuiteBuilder.using(
            new TestStringMapGenerator() {
                @Override
                protected Map<String, String> create(Map.Entry<String, String>[] entries) {
                    Map<String, String> map = new LinkedHashMap<>();
                    for (Map.Entry<String, String> entry : entries) {
                        map.put(entry.getKey(), entry.getValue());
                    }
                    return make.apply(map);
                }
            }
        )
            .named(name)
            .withFeatures(features)
            .withFeatures(CollectionSize.ANY, SERIALIZABLE)
            .createTestSuite();
    }

    static void run(Test suite) {
        Result result = new JUnitCore().run(suite);
        System.out.println(suite + ": " + result.getRunCount() + " run, " + result.getFailureCount() + " failed");
        result.getFailures().stream().limit(5).forEach(System.err::println);
        if (!result.wasSuccessful()) {
            System.exit(1);
        }
    }

    public static void main(String[] args) {
        run(list("ImmutableList", ImmutableList::copyOf, ALLOWS_NULL_QUERIES));
        run(
            list(
                "ArrayList",
                ArrayList::new,
                ListFeature.GENERAL_PURPOSE,
                ALLOWS_NULL_VALUES,
                FAILS_FAST_ON_CONCURRENT_MODIFICATION
            )
        );
        if (args[0].equals("short")) {
            return;
        }
        run(multiset("HashMultiset", HashMultiset::create));
        run(list("LinkedList", LinkedList::new, ListFeature.GENERAL_PURPOSE, ALLOWS_NULL_VALUES));
        run(sortedSet("ImmutableSortedSet", ImmutableSortedSet::copyOf, ALLOWS_NULL_QUERIES));
        run(sortedSet("TreeSet", TreeSet::new, SetFeature.GENERAL_PURPOSE));
        run(
            map(
                "HashMap",
                HashMap::new,
                MapFeature.GENERAL_PURPOSE,
                MapFeature.ALLOWS_NULL_KEYS,
                MapFeature.ALLOWS_NULL_VALUES,
                MapFeature.ALLOWS_ANY_NULL_QUERIES,
                SUPPORTS_ITERATOR_REMOVE
            )
        );
    }
}
