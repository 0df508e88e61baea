// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// flags: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Handle;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/**
 * Makes small hierarchies in two packages, in which each type may declare m with any access, and calls m in every way
 * through every type. The arguments, for a longer search, are the number of hierarchies and the first seed.
 */
public class RandomHierarchies extends ClassLoader {
    static final String OBJECT = "java/lang/Object";
    static final String TEXT = "()Ljava/lang/String;";
    static final int INTERFACES = 4, CLASSES = 4, ABSENT = -1;
    static final int[] IN_INTERFACE = {
        ABSENT,
        ABSENT,
        ACC_PUBLIC,
        ACC_PUBLIC,
        ACC_PUBLIC | ACC_ABSTRACT,
        ACC_PRIVATE,
        ACC_PUBLIC | ACC_STATIC
    };
    static final int[] IN_CLASS = {
        ABSENT,
        ABSENT,
        ABSENT,
        ABSENT,
        ABSENT,
        ABSENT,
        ACC_PUBLIC,
        ACC_PROTECTED,
        0,
        0,
        ACC_PRIVATE,
        ACC_ABSTRACT,
        ACC_PUBLIC | ACC_ABSTRACT,
        ACC_PUBLIC | ACC_STATIC,
        ACC_FINAL
    };
    static final int[] IN_INTERFACE_WITHOUT_DEFAULTS = { ABSENT, ACC_PUBLIC | ACC_ABSTRACT, ACC_PUBLIC | ACC_STATIC };
    static final int[] IN_CLASS_AMONG_DEFAULTS = {
        ABSENT,
        ABSENT,
        ABSENT,
        ABSENT,
        ABSENT,
        ACC_PUBLIC,
        ACC_PROTECTED,
        0,
        ACC_PUBLIC | ACC_ABSTRACT
    };
    static final Map<Integer, Integer> HANDLE_KINDS = Map.of(
        INVOKEVIRTUAL,
        H_INVOKEVIRTUAL,
        INVOKEINTERFACE,
        H_INVOKEINTERFACE,
        INVOKESPECIAL,
        H_INVOKESPECIAL,
        INVOKESTATIC,
        H_INVOKESTATIC
    );

    record Type(String name, boolean isInterface, String parent, List<String> interfaces, int access) {}

    record Call(Type caller, int opcode, Type named, boolean isByHandle) {
        String name() {
            return (isByHandle ? "handle" : "call") + opcode + named.name.substring(2);
        }
    }

    final List<Type> types = new ArrayList<>();
    final Map<String, byte[]> files = new HashMap<>();

    RandomHierarchies(Random random) {
        super("hierarchy", null);
        // HotSpot departs from the specification, or crashes, where a private or static method hides a default one.
        int[] inClass = random.nextBoolean() ? IN_CLASS : IN_CLASS_AMONG_DEFAULTS;
        int[] inInterface = inClass == IN_CLASS ? IN_INTERFACE_WITHOUT_DEFAULTS : IN_INTERFACE;
        for (int i = 0; i < INTERFACES + CLASSES; i++) {
            boolean isInterface = i < INTERFACES;
            int[] accesses = isInterface ? inInterface : inClass;
            types.add(
                new Type(
                    (random.nextBoolean() ? "p/" : "q/") + (isInterface ? "I" : "C") + i,
                    isInterface,
                    i <= INTERFACES ? OBJECT : types.get(i - 1).name,
                    types.stream().filter(type -> type.isInterface && random.nextInt(3) == 0).map(Type::name).toList(),
                    accesses[random.nextInt(accesses.length)]
                )
            );
        }
        types.forEach(type -> files.put(type.name.replace('/', '.'), write(type)));
    }

    /** Those that the verifier allows. */
    List<Call> callsFrom(Type caller) {
        List<Call> calls = new ArrayList<>();
        for (Type named : types) {
            boolean isAbove = named.isInterface
                ? caller.interfaces.contains(named.name)
                : types.indexOf(named) < types.indexOf(caller);
            for (boolean isByHandle : new boolean[] { false, true }) {
                calls.add(new Call(caller, INVOKESTATIC, named, isByHandle));
                if (named.isInterface || isAbove || named == caller) {
                    calls.add(new Call(caller, named.isInterface ? INVOKEINTERFACE : INVOKEVIRTUAL, named, isByHandle));
                }
                if (isAbove || named == caller) {
                    calls.add(new Call(caller, INVOKESPECIAL, named, isByHandle));
                }
            }
        }
        return calls;
    }

    static void write(ClassWriter writer, Call call) {
        String receiver = "L" + call.caller.name + ";";
        MethodVisitor code = writer.visitMethod(
            ACC_PUBLIC | ACC_STATIC,
            call.name(),
            "(" + receiver + TEXT.substring(1),
            null,
            null
        );
        boolean isStatic = call.opcode == INVOKESTATIC;
        if (call.isByHandle) {
            code.visitLdcInsn(
                new Handle(HANDLE_KINDS.get(call.opcode), call.named.name, "m", TEXT, call.named.isInterface)
            );
        }
        if (!isStatic) {
            code.visitVarInsn(ALOAD, 0);
        }
        if (call.isByHandle) {
            code.visitMethodInsn(
                INVOKEVIRTUAL,
                "java/lang/invoke/MethodHandle",
                "invoke",
                isStatic ? TEXT : "(L" + OBJECT + ";" + TEXT.substring(1),
                false
            );
        } else {
            code.visitMethodInsn(call.opcode, call.named.name, "m", TEXT, call.named.isInterface);
        }
        code.visitInsn(ARETURN);
        code.visitMaxs(2, 1);
    }

    byte[] write(Type type) {
        ClassWriter writer = new ClassWriter(0);
        int kind = type.isInterface ? ACC_INTERFACE | ACC_ABSTRACT : ACC_SUPER;
        writer.visit(V17, ACC_PUBLIC | kind, type.name, null, type.parent, type.interfaces.toArray(String[]::new));
        if (!type.isInterface) {
            MethodVisitor code = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
            code.visitVarInsn(ALOAD, 0);
            code.visitMethodInsn(INVOKESPECIAL, type.parent, "<init>", "()V", false);
            code.visitInsn(RETURN);
            code.visitMaxs(1, 1);
        }
        MethodVisitor code = type.access == ABSENT ? null : writer.visitMethod(type.access, "m", TEXT, null, null);
        if (code != null && (type.access & ACC_ABSTRACT) == 0) {
            code.visitLdcInsn(type.name);
            code.visitInsn(ARETURN);
            code.visitMaxs(1, 1);
        }
        callsFrom(type).forEach(call -> write(writer, call));
        return writer.toByteArray();
    }

    @Override
    protected Class<?> findClass(String name) {
        return defineClass(name, files.get(name), 0, files.get(name).length);
    }

    Class<?> load(Type type) throws ClassNotFoundException {
        return loadClass(type.name.replace('/', '.'));
    }

    Object outcome(Call call, Object receiver) throws ReflectiveOperationException {
        Class<?> caller = load(call.caller);
        try {
            return caller.getDeclaredMethod(call.name(), caller).invoke(null, receiver);
        } catch (InvocationTargetException e) {
            return e.getCause().getClass().getSimpleName();
        }
    }

    /** Cortado refuses only some of the interface calls that do. */
    boolean selectsNonPublic(Type receiverType) {
        for (int i = types.indexOf(receiverType); i >= INTERFACES; i--) {
            if ((types.get(i).access & (ACC_STATIC | ACC_PRIVATE)) == 0) {
                return (types.get(i).access & ACC_PUBLIC) == 0;
            }
        }
        return false;
    }

    void makeCalls(Type receiverType) throws ReflectiveOperationException {
        Object receiver = load(receiverType).getConstructor().newInstance();
        for (Type caller : types) {
            if (load(caller).isInstance(receiver)) {
                StringBuilder line = new StringBuilder("  " + caller.name + " on " + receiverType.name + ":");
                for (Call call : callsFrom(caller)) {
                    if (call.opcode != INVOKEINTERFACE || !selectsNonPublic(receiverType)) {
                        line.append(' ').append(call.name()).append('=').append(outcome(call, receiver));
                    }
                }
                System.out.println(line);
            }
        }
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        int count = args.length > 0 ? Integer.parseInt(args[0]) : 40;
        int first = args.length > 0 ? Integer.parseInt(args[1]) : 0;
        for (int seed = first; seed < first + count; seed++) {
            RandomHierarchies hierarchy = new RandomHierarchies(new Random(seed * 7919L));
            System.out.println(seed + " " + hierarchy.types);
            try {
                hierarchy.makeCalls(hierarchy.types.get(INTERFACES + 1));
                hierarchy.makeCalls(hierarchy.types.get(INTERFACES + CLASSES - 1));
            } catch (LinkageError e) {
                System.out.println("  " + e.getClass().getSimpleName());
            }
        }
    }
}
