import java.net.*;
import java.security.*;
import java.util.*;
import java.util.function.*;

/** A security manager sees each protection domain on the stack, as far as the youngest doPrivileged, in hot code too. */
@SuppressWarnings("removal")
public class AccessControl {
    static final Permission SECRET = new RuntimePermission("secret");

    /** Defined again in a domain that has no permissions. */
    public static class Guest implements Function<Supplier<Boolean>, Boolean> {
        @Override
        public Boolean apply(Supplier<Boolean> action) {
            return action.get();
        }
    }

    /** Likewise. It names a class of a restricted package, which its loader has already found for trusted code. */
    public static class Trespasser implements Function<String, Object> {
        @Override
        public Object apply(String way) {
            try {
                return switch (way) {
                    case "constant" -> java.util.zip.CRC32.class;
                    case "array" -> new java.util.zip.Adler32[0][0].length;
                    case "reflection" -> Class.forName("java.util.zip.Inflater");
                    default -> new ArrayList<>();
                };
            } catch (SecurityException | ClassNotFoundException e) {
                return e;
            }
        }
    }

    static class GuestLoader extends ClassLoader {
        @SuppressWarnings("unchecked")
        <T> T guest(String name, ProtectionDomain domain) throws Exception {
            byte[] bytes = AccessControl.class.getResourceAsStream("AccessControl$" + name + ".class").readAllBytes();
            return (T) defineClass(null, bytes, 0, bytes.length, domain).getConstructor().newInstance();
        }
    }

    static class Manager extends SecurityManager {
        List<String> callers() {
            return Arrays.stream(getClassContext()).map(Class::getName).toList();
        }
    }

    static boolean isAllowed() {
        try {
            AccessController.checkPermission(SECRET);
            return true;
        } catch (AccessControlException refused) {
            return false;
        }
    }

    static boolean inNewThread() {
        boolean[] allowed = new boolean[1];
        Thread thread = new Thread(() -> allowed[0] = isAllowed());
        thread.start();
        try {
            thread.join();
        } catch (InterruptedException impossible) {
            throw new AssertionError(impossible);
        }
        return allowed[0];
    }

    static void count(String label, int rounds, Supplier<Boolean> check) {
        int allowed = 0;
        for (int round = 0; round < rounds; round++) {
            allowed += check.get() ? 1 : 0;
        }
        System.out.println(label + ": allowed " + allowed + " of " + rounds);
    }

    public static void main(String[] args) throws Exception {
        ProtectionDomain powerless = new ProtectionDomain(
            new CodeSource(new URL("file:/guest"), (CodeSigner[]) null),
            new Permissions()
        );
        Security.setProperty("package.access", "java.util.zip.");
        GuestLoader loader = new GuestLoader();
        Function<Supplier<Boolean>, Boolean> guest = loader.guest("Guest", powerless);
        Function<String, Object> trespasser = loader.guest("Trespasser", powerless);
        for (String name : List.of("java.util.zip.CRC32", "java.util.zip.Adler32", "java.util.zip.Inflater")) {
            Class.forName(name, false, loader);
        }
        AccessControlContext limited = new AccessControlContext(new ProtectionDomain[] { powerless });
        Policy.setPolicy(
            new Policy() {
                @Override
                public boolean implies(ProtectionDomain domain, Permission permission) {
                    return true;
                }
            }
        );
        Manager manager = new Manager();
        System.setSecurityManager(manager);
        System.out.println(Manager.class.getDeclaredMethod("callers").invoke(manager));
        System.out.println(guest.getClass().getProtectionDomain() == powerless);

        for (String way : List.of("constant", "array", "reflection", "allowed")) {
            System.out.println(way + ": " + trespasser.apply(way));
        }

        PrivilegedAction<Boolean> check = AccessControl::isAllowed;
        int rounds = 10_000;
        count("alone", rounds, AccessControl::isAllowed);
        count("under a guest", rounds, () -> guest.apply(AccessControl::isAllowed));
        count("privileged under a guest", rounds, () -> guest.apply(() -> AccessController.doPrivileged(check)));
        count("guest inside privilege", rounds, () ->
            AccessController.doPrivileged((PrivilegedAction<Boolean>) () -> guest.apply(check::run))
        );
        count("limited context", rounds, () -> AccessController.doPrivileged(check, limited));
        count("fresh context", rounds, () ->
            AccessController.doPrivileged(check, new AccessControlContext(new ProtectionDomain[] { powerless }))
        );
        count("only that permission", rounds, () ->
            guest.apply(() -> AccessController.doPrivileged(check, null, SECRET))
        );
        count("only another", rounds, () ->
            guest.apply(() -> AccessController.doPrivileged(check, null, new RuntimePermission("other")))
        );
        count("own thread", 3, AccessControl::inNewThread);
        count("guest's thread", 3, () -> guest.apply(AccessControl::inNewThread));
    }
}
