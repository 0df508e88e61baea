import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.function.IntSupplier;

/**
 * Bottom overrides a method of Top only if one loader defines both, though Middle is always another's. No class file
 * differs between "together" and "apart".
 */
public class Overrider extends ClassLoader {
    public static class Top implements IntSupplier {
        int value() {
            return 1;
        }

        @Override
        public int getAsInt() {
            return value();
        }
    }

    public static class Middle extends Top {}

    public static class Bottom extends Middle {
        @Override
        int value() {
            return 2;
        }
    }

    static Map<String, Overrider> owners;

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        return owners.containsKey(name) ? owners.get(name).define(name) : super.loadClass(name, resolve);
    }

    Class<?> define(String name) throws ClassNotFoundException {
        if (findLoadedClass(name) != null) {
            return findLoadedClass(name);
        }
        try (InputStream file = getSystemResourceAsStream(name + ".class")) {
            byte[] bytes = file.readAllBytes();
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException failure) {
            throw new ClassNotFoundException(name, failure);
        }
    }

    public static void main(String[] args) throws Exception {
        Overrider top = new Overrider();
        Overrider bottom = args[0].equals("together") ? top : new Overrider();
        owners = Map.of("Overrider$Top", top, "Overrider$Middle", new Overrider(), "Overrider$Bottom", bottom);
        IntSupplier supplier = (IntSupplier) bottom.loadClass("Overrider$Bottom").getConstructor().newInstance();
        long sum = 0;
        for (int i = 0; i < 30_000; i++) {
            sum += supplier.getAsInt();
        }
        System.out.println(sum);
        // A shorter run is not saved.
        Thread.sleep(50);
    }
}
