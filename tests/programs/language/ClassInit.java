import java.util.concurrent.*;

/** What triggers class initialisation, its order, recursion, failure and blocking of other threads. */
public class ClassInit {
    static int say(String what) {
        System.out.println("  " + what);
        return 1;
    }

    interface Plain {
        int X = say("Plain");
    }

    interface Top {
        int X = say("Top");

        default void top() {}
    }

    interface Middle extends Top, Plain {
        int X = say("Middle");

        default void middle() {}
    }

    interface Lone extends Top {
        int Y = say("Lone");
    }

    static class Base {
        static int inherited = say("Base");

        static void call() {}
    }

    static class Derived extends Base implements Middle {
        static final String CONSTANT = "c";

        static {
            say("Derived");
        }
    }

    static class Ping {
        static int early = 1, value = Pong.value + 10, late = 5;
    }

    static class Pong {
        static int value = Ping.early * 100 + Ping.late;
    }

    static class Parent {
        static final Child CHILD = new Child();
        static int seen = Child.value;
    }

    static class Child extends Parent {
        static int value = 7;
    }

    static class Broken {
        static Broken escaped;
        static int value;

        static {
            leaked = new Broken();
            if (true) {
                throw new IllegalStateException("boom");
            }
        }

        int read() {
            return value;
        }

        int pure() {
            return 3;
        }
    }

    static class BrokenChild extends Broken {
        static {
            say("BrokenChild");
        }
    }

    static class Fatal {
        static {
            if (true) {
                throw new AssertionError("direct");
            }
        }

        static void call() {}
    }

    static class Argument {
        static {
            say("Argument");
        }

        Argument(int x) {}
    }

    static Broken leaked;

    static final CountDownLatch started = new CountDownLatch(1);

    static class Slow {
        static int value;

        static int read() {
            return value;
        }

        static {
            for (int i = 0; i < 300_000; i++) {
                readSlow();
            } // compiled while Slow is still being initialised
            started.countDown();
            try {
                Thread.sleep(150);
            } catch (InterruptedException e) {
                throw new Error(e);
            }
            value = 42;
        }
    }

    static int readSlow() {
        return Slow.read();
    }

    static void step(String name, Callable<Object> action) {
        System.out.println(name);
        try {
            say("= " + action.call());
        } catch (ExceptionInInitializerError e) {
            say(e + " caused by " + e.getCause());
        } catch (Throwable t) {
            say(t.toString());
        }
    }

    public static void main(String[] args) throws Exception {
        step(
            "passive uses",
            () ->
                Derived.CONSTANT + new Derived[1].length + Derived.class.getName() + ((Object) args instanceof Derived)
        );
        step("load only", () ->
            Class.forName("ClassInit$Derived", false, ClassInit.class.getClassLoader()).getDeclaredFields().length
        );
        step("interface", () -> Lone.Y);
        step("inherited static", () -> {
            Derived.call();
            return Derived.inherited;
        });
        step("instance", () -> new Derived() != null);
        step("cycle", () -> Ping.value + " " + Pong.value);
        step("superclass cycle", () -> Child.value + " " + Parent.seen);
        step("new before arguments", () -> new Argument(say("argument value")) != null);
        step("failure", () -> Broken.value);
        step("failure again", () -> Broken.value);
        step("failed superclass", () -> new BrokenChild());
        step("leaked instance", () -> leaked.pure());
        step("leaked instance reads static", () -> leaked.read());
        step("error is not wrapped", () -> {
            Fatal.call();
            return 0;
        });
        step("forName of failed", () -> Class.forName("ClassInit$Fatal"));
        ExecutorService pool = Executors.newCachedThreadPool();
        java.util.List<Future<Integer>> readers = new java.util.ArrayList<>();
        for (int i = 0; i < 4; i++) {
            readers.add(
                pool.submit(() -> {
                    started.await();
                    return readSlow();
                })
            );
        }
        step("slow", () -> Slow.value);
        for (Future<Integer> reader : readers) {
            step("other thread", reader::get);
        }
        pool.shutdown();
    }
}
