// flags: -Xbatch
/**
 * The class of a receiver is known on one path and loaded on another, and a loop after the two have merged tests it. The
 * fields of one class must not be read from an object of the other.
 */
public class MergedClasses {
    abstract static class Levels {
        abstract int count();

        abstract int limit(int level);
    }

    static final class Table {
        int count = 3;
        int[] limits = { 10, 20, 30 };
    }

    static final class Listed extends Levels {
        Table table = new Table();

        @Override
        int count() {
            return table.count;
        }

        @Override
        int limit(int level) {
            return table.limits[level];
        }
    }

    static final class Endless extends Levels {
        /** Taken for a reference, it leads far beyond the heap. */
        int filler = 0x7fff_0000;

        @Override
        int count() {
            return 1;
        }

        @Override
        int limit(int level) {
            return Integer.MAX_VALUE;
        }
    }

    interface Source {
        Levels levels();
    }

    static final class Stored implements Source {
        Levels levels;

        Stored(Levels levels) {
            this.levels = levels;
        }

        @Override
        public Levels levels() {
            return levels;
        }
    }

    static final class Fixed implements Source {
        static final Levels ENDLESS = new Endless();

        @Override
        public Levels levels() {
            return ENDLESS;
        }
    }

    static int find(Source source, int value) {
        Levels levels = source.levels();
        for (int level = 0, count = levels.count(); level < count; level++) {
            if (value <= levels.limit(level)) {
                return level;
            }
        }
        return -1;
    }

    public static void main(String[] args) {
        Source listed = new Stored(new Listed());
        Source[] sources = { listed, listed, listed, listed, new Fixed(), listed, listed, new Stored(new Endless()) };
        long sum = 0;
        for (int i = 0; i < 1_000_000; i++) {
            sum += find(sources[i % sources.length], i % 37);
        }
        System.out.println(sum);
    }
}
