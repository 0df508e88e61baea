// flags: -Xmx64m
import java.util.*;
import java.util.concurrent.*;

/**
 * Each thread moves the only reference to long-lived objects between slots and its own stack, while
 * medium-lived garbage keeps old-generation marking busy. A table of ints shadows where every object should be.
 */
public class HideFromMarker {
    static final int HOLDERS = 30_000;

    static final class Item {
        final int id;
        final long[] payload;

        Item(int id) {
            this.id = id;
            payload = new long[8 + (id % 16)];
            payload[payload.length - 1] = ~id;
        }

        boolean is(int expected) {
            return id == expected && payload.length == 8 + (id % 16) && payload[payload.length - 1] == ~id;
        }
    }

    static final class Holder {
        Item field;
        final Item[] array = new Item[1];
    }

    static Item take(Holder[] holders, int slot) {
        Holder holder = holders[slot / 2];
        Item item;
        if (slot % 2 == 0) {
            item = holder.field;
            holder.field = null;
        } else {
            item = holder.array[0];
            holder.array[0] = null;
        }
        return item;
    }

    static void put(Holder[] holders, int slot, Item item) {
        if (slot % 2 == 0) {
            holders[slot / 2].field = item;
        } else {
            holders[slot / 2].array[0] = item;
        }
    }

    static String mutate(int seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Holder[] holders = new Holder[HOLDERS];
        int[] shadow = new int[HOLDERS * 2];
        Arrays.setAll(holders, i -> new Holder());
        for (int slot = 0; slot < shadow.length; slot++) {
            put(holders, slot, new Item(shadow[slot] = slot));
        }
        byte[][] ballast = new byte[2000][];
        int carriedId = shadow.length, nextId = carriedId + 1, corrupt = 0;
        Item carried = new Item(carriedId);
        for (int step = 0; step < 1_000_000; step++) {
            int slot = random.nextInt(shadow.length), foundId = shadow[slot];
            Item found = take(holders, slot);
            if (!found.is(foundId)) {
                corrupt++;
            }
            if (step % 4 == 0) { // a fresh holder is implicitly live, so a marker never scans it
                Item sibling = take(holders, slot ^ 1);
                holders[slot / 2] = new Holder();
                put(holders, slot ^ 1, sibling);
            }
            put(holders, slot, carried);
            shadow[slot] = carriedId;
            carriedId = step % 16 == 0 ? nextId++ : foundId;
            carried = step % 16 == 0 ? new Item(carriedId) : found;
            if (step % 8 == 0) {
                ballast[random.nextInt(ballast.length)] = new byte[1500];
            }
            if (step % 20_000 == 0) {
                ballast[0] = new byte[1_200_000];
            }
        }
        long hash = 0;
        for (int slot = 0; slot < shadow.length; slot++) {
            Item item = take(holders, slot);
            if (!item.is(shadow[slot])) {
                corrupt++;
            }
            hash = hash * 31 + item.id;
        }
        return "corrupt " + corrupt + ", hash " + hash;
    }

    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(2);
        for (Future<String> result : pool.invokeAll(List.<Callable<String>>of(() -> mutate(1), () -> mutate(2)))) {
            System.out.println(result.get());
        }
        pool.shutdown();
    }
}
