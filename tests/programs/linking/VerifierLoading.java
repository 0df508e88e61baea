import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Set;
import java.util.TreeSet;

/** Which classes verification loads. Programs with optional dependencies rely on it loading no more. */
public class VerifierLoading {
    interface Service {}

    static class Provider implements Service {}

    static class Parent {
        protected int guarded;
    }

    static class Child extends Parent {}

    static class Sibling extends Parent {}

    static class Failure extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    static class OnlyNames {
        Object use(Child child, Object other) {
            Child[] children = { child, (Child) other, new Child() };
            return other instanceof Parent ? children : Sibling.class;
        }
    }

    static class ToInterface {
        Service use() {
            return new Provider();
        }
    }

    static class ToSuperclass {
        Parent[] use(Child[] children) {
            return children;
        }
    }

    static class Merges {
        Object use(boolean which, Child child, Sibling sibling) {
            return which ? child : sibling;
        }
    }

    static class Catches {
        void use(Runnable action) {
            try {
                action.run();
            } catch (Failure e) {
                action.run();
            }
        }
    }

    static class Throws {
        void use() throws Failure {
            throw new Failure();
        }
    }

    static class UsesProtected extends Parent {
        int use(Child child) {
            return child.guarded;
        }
    }

    static class RecordingLoader extends ClassLoader {
        final Set<String> loaded = new TreeSet<>();

        RecordingLoader() {
            super(null);
        }

        @Override
        protected Class<?> findClass(String name) {
            loaded.add(name.substring(name.indexOf('$') + 1));
            try (InputStream stream = VerifierLoading.class.getResourceAsStream(name + ".class")) {
                byte[] bytes = stream.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    public static void main(String[] args) throws ClassNotFoundException {
        for (String name : "OnlyNames ToInterface ToSuperclass Merges Catches Throws UsesProtected".split(" ")) {
            RecordingLoader loader = new RecordingLoader();
            Class.forName("VerifierLoading$" + name, true, loader);
            System.out.println(name + " loads " + loader.loaded);
        }
    }
}
