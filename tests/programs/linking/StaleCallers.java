// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// flags: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.reflect.InvocationTargetException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.ConstantDynamic;
import jdk.internal.org.objectweb.asm.Handle;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Type;

/** Classes that no longer agree with their callers. Each use is tried twice, since failures must repeat. */
public class StaleCallers {
    static final String OBJECT = "java/lang/Object";
    static final String TEXT = "()Ljava/lang/String;";
    static final Map<String, byte[]> FILES = new HashMap<>();
    static final ClassLoader LOADER = new ClassLoader("stale", null) {
        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            byte[] bytes = FILES.get(name.replace('.', '/'));
            if (bytes == null) {
                throw new ClassNotFoundException(name);
            }
            return defineClass(name, bytes, 0, bytes.length);
        }
    };

    record Member(int access, String name) {}

    static Member member(int access, String name) {
        return new Member(access, name);
    }

    /** Each method returns its class's name. `supertypes` starts with the superclass. */
    static ClassWriter start(int access, String name, String supertypes, Member... members) {
        String[] names = supertypes.split(" ", 2);
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V17, access, name, null, names[0], names.length == 1 ? null : names[1].split(" "));
        if ((access & ACC_INTERFACE) == 0) {
            MethodVisitor code = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
            code.visitVarInsn(ALOAD, 0);
            code.visitMethodInsn(INVOKESPECIAL, names[0], "<init>", "()V", false);
            code.visitInsn(RETURN);
            code.visitMaxs(0, 0);
        }
        for (Member member : members) {
            if (member.name().endsWith("Field")) {
                writer.visitField(member.access(), member.name(), "I", null, null);
                continue;
            }
            MethodVisitor code = writer.visitMethod(member.access(), member.name(), TEXT, null, null);
            if ((member.access() & (ACC_ABSTRACT | ACC_NATIVE)) == 0) {
                code.visitLdcInsn(name);
                code.visitInsn(ARETURN);
                code.visitMaxs(0, 0);
            }
        }
        return writer;
    }

    static void define(int access, String name, String supertypes, Member... members) {
        FILES.put(name, start(access, name, supertypes, members).toByteArray());
    }

    static void defineClass(String name, String supertypes, Member... members) {
        define(ACC_PUBLIC, name, supertypes, members);
    }

    static void defineInterface(String name, String supers, Member... members) {
        define(ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT, name, (OBJECT + " " + supers).trim(), members);
    }

    static String outcome(Class<?> caller) throws ReflectiveOperationException {
        try {
            return String.valueOf(caller.getMethod("run").invoke(caller.getConstructor().newInstance()));
        } catch (InvocationTargetException e) {
            return e.getCause().toString().replaceAll(" @\\p{XDigit}+", "");
        }
    }

    /** The body leaves an object on the stack. */
    static void check(String label, String supertypes, Consumer<MethodVisitor> body)
        throws ReflectiveOperationException {
        String name = "a/Caller" + FILES.size();
        ClassWriter writer = start(ACC_PUBLIC, name, supertypes);
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC, "run", "()Ljava/lang/Object;", null, null);
        body.accept(code);
        code.visitInsn(ARETURN);
        code.visitMaxs(0, 0);
        FILES.put(name, writer.toByteArray());
        try {
            Class<?> caller = Class.forName(name.replace('/', '.'), true, LOADER);
            String first = outcome(caller);
            String second = outcome(caller);
            System.out.println(label + ": " + first + (first.equals(second) ? "" : ", then " + second));
        } catch (LinkageError e) {
            System.out.println(
                label + ": at once " + e.toString().lines().findFirst().orElseThrow().replaceAll(" @\\p{XDigit}+", "")
            );
        }
    }

    static void create(MethodVisitor code, String name) {
        if (name == null) {
            code.visitInsn(ACONST_NULL);
            return;
        }
        code.visitTypeInsn(NEW, name);
        code.visitInsn(DUP);
        code.visitMethodInsn(INVOKESPECIAL, name, "<init>", "()V", false);
    }

    static void call(int opcode, String receiver, String owner, String name) throws ReflectiveOperationException {
        check(opcode + " " + owner + "." + name + " on " + receiver, OBJECT, code -> {
            create(code, receiver);
            code.visitMethodInsn(opcode, owner, name, TEXT, opcode == INVOKEINTERFACE);
        });
    }

    static void callSuper(String supertypes, String owner, String name, boolean isInterface)
        throws ReflectiveOperationException {
        check("super " + owner + "." + name + " below " + supertypes, supertypes, code -> {
            code.visitVarInsn(ALOAD, 0);
            code.visitMethodInsn(INVOKESPECIAL, owner, name, TEXT, isInterface);
        });
    }

    static void useField(int opcode, String receiver, String name) throws ReflectiveOperationException {
        check(opcode + " " + name + " on " + receiver, OBJECT, code -> {
            create(code, receiver);
            if (opcode == PUTFIELD || opcode == PUTSTATIC) {
                code.visitInsn(ICONST_1);
            }
            code.visitFieldInsn(opcode, "b/Members", name, "I");
            code.visitLdcInsn("done");
        });
    }

    static void defineHierarchy() {
        Member concrete = member(ACC_PUBLIC, "m");
        Member declared = member(ACC_PUBLIC | ACC_ABSTRACT, "m");
        defineInterface("a/Declares", "", declared);
        defineInterface(
            "a/Left",
            "a/Declares",
            concrete,
            member(ACC_PUBLIC | ACC_STATIC, "shared"),
            member(ACC_PRIVATE, "own")
        );
        defineInterface("a/Right", "a/Declares", concrete);
        defineInterface("a/Both", "a/Left a/Right");
        defineInterface("a/Redeclares", "a/Left", declared);
        defineClass("a/Lacks", OBJECT + " a/Declares");
        defineClass("a/Inherits", OBJECT + " a/Declares a/Left");
        defineClass("a/Torn", OBJECT + " a/Both");
        defineClass("a/Withdrawn", OBJECT + " a/Redeclares a/Left");
        defineClass("a/Shy", OBJECT + " a/Left", member(0, "m"));
        defineClass("a/Secret", OBJECT + " a/Left", member(ACC_PRIVATE, "m"));
        defineClass("a/Static", OBJECT + " a/Left", member(ACC_PUBLIC | ACC_STATIC, "m"));
        defineClass("a/Base", OBJECT, concrete, member(0, "local"));
        defineClass("a/Abstracted", "a/Base a/Left", declared);
        defineClass("a/Widens", "a/Base", member(ACC_PUBLIC, "local"), concrete);
        defineClass("a/Hides", "a/Base", member(ACC_PRIVATE, "m"));
        defineClass("b/Foreign", "a/Base", member(ACC_PUBLIC, "local"));
        defineClass("b/ThroughWidened", "a/Widens", member(ACC_PUBLIC, "local"));
        defineClass("a/BackHome", "b/Foreign", member(0, "local"));
        define(0, "b/Internal", OBJECT);
        define(ACC_PUBLIC | ACC_ABSTRACT, "a/Abstract", OBJECT);
        defineClass(
            "b/Members",
            OBJECT,
            member(ACC_PUBLIC | ACC_STATIC, "shared"),
            member(ACC_PROTECTED, "guarded"),
            member(ACC_PRIVATE, "own"),
            member(ACC_PUBLIC | ACC_NATIVE, "unbound"),
            member(ACC_PUBLIC, "plainField"),
            member(ACC_PUBLIC | ACC_STATIC, "staticField"),
            member(ACC_PUBLIC | ACC_FINAL, "finalField"),
            member(ACC_PUBLIC | ACC_STATIC | ACC_FINAL, "constantField"),
            member(ACC_PRIVATE, "privateField")
        );
    }

    static void checkCalls() throws ReflectiveOperationException {
        for (String receiver : "a/Lacks a/Inherits a/Torn a/Withdrawn a/Shy a/Secret a/Static a/Abstracted a/Base".split(
                " "
            )) {
            call(INVOKEINTERFACE, receiver, "a/Declares", "m");
            call(INVOKEVIRTUAL, receiver, receiver, "m");
            callSuper(receiver, receiver, "m", false);
        }
        for (String receiver : "a/Widens a/Hides b/Foreign b/ThroughWidened a/BackHome".split(" ")) {
            call(INVOKEVIRTUAL, receiver, "a/Base", "local");
            call(INVOKEVIRTUAL, receiver, "a/Base", "m");
            callSuper(receiver, "a/Base", "m", false);
        }
        for (String owner : "a/Declares a/Left a/Both a/Redeclares".split(" ")) {
            callSuper(OBJECT + " " + owner, owner, "m", true);
        }
        for (String name : "shared guarded own unbound missing".split(" ")) {
            call(INVOKEVIRTUAL, "b/Members", "b/Members", name);
            call(INVOKEVIRTUAL, null, "b/Members", name);
            call(INVOKESTATIC, null, "b/Members", name);
            call(INVOKEINTERFACE, "a/Inherits", "a/Left", name);
        }
        call(INVOKEVIRTUAL, "a/Inherits", "a/Left", "m");
        call(INVOKEINTERFACE, "a/Base", "a/Base", "m");
        call(INVOKESTATIC, null, "a/Left", "shared");
        call(INVOKESTATIC, null, "a/Inherits", "shared");
        call(INVOKEINTERFACE, null, "a/Left", "toString");
    }

    static void checkFields() throws ReflectiveOperationException {
        for (String name : "plainField staticField finalField constantField privateField missingField".split(" ")) {
            for (int opcode = GETSTATIC; opcode <= PUTFIELD; opcode++) {
                useField(opcode, "b/Members", name);
            }
            useField(PUTFIELD, null, name);
        }
    }

    static void checkClasses() throws ReflectiveOperationException {
        for (String name : "a/Missing b/Internal a/Abstract a/Left".split(" ")) {
            check("new " + name, OBJECT, code -> create(code, name));
            check("constant " + name, OBJECT, code -> code.visitLdcInsn(Type.getType("[[L" + name + ";")));
            check("cast null to " + name, OBJECT, code -> {
                code.visitInsn(ACONST_NULL);
                code.visitTypeInsn(CHECKCAST, name);
            });
            check("negative array of " + name, OBJECT, code -> {
                code.visitInsn(ICONST_M1);
                code.visitTypeInsn(ANEWARRAY, name);
            });
        }
        defineClass("b/InternalError", "java/lang/Error");
        define(0, "b/HiddenError", "java/lang/Error");
        for (String caught : "a/Missing b/InternalError b/HiddenError a/Base".split(" ")) {
            check("catch " + caught, OBJECT, code -> {
                Label start = new Label();
                Label handler = new Label();
                code.visitTryCatchBlock(start, handler, handler, caught);
                code.visitLabel(start);
                create(code, "b/InternalError");
                code.visitInsn(ATHROW);
                code.visitLabel(handler);
                code.visitFrame(F_SAME1, 0, null, 1, new Object[] { OBJECT });
            });
        }
    }

    static void checkConstants() throws ReflectiveOperationException {
        Handle invoke = new Handle(
            H_INVOKESTATIC,
            "java/lang/invoke/ConstantBootstraps",
            "invoke",
            "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Class;Ljava/lang/invoke/MethodHandle;[Ljava/lang/Object;)Ljava/lang/Object;",
            false
        );
        for (String name : "shared unbound own missing".split(" ")) {
            Handle method = new Handle(H_INVOKESTATIC, "b/Members", name, TEXT, false);
            check("handle of " + name, OBJECT, code -> code.visitLdcInsn(method));
            check("constant from " + name, OBJECT, code ->
                code.visitLdcInsn(new ConstantDynamic("c", "Ljava/lang/String;", invoke, method))
            );
            check("call site from " + name, OBJECT, code -> code.visitInvokeDynamicInsn("site", TEXT, method));
        }
        check("method type", OBJECT, code -> code.visitLdcInsn(Type.getMethodType("(Lb/Internal;)V")));
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        defineHierarchy();
        checkCalls();
        checkFields();
        checkClasses();
        checkConstants();
    }
}
