// javac: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// flags: --add-exports java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles.Lookup;
import java.lang.reflect.InvocationTargetException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.ConstantDynamic;
import jdk.internal.org.objectweb.asm.Handle;
import jdk.internal.org.objectweb.asm.MethodVisitor;

/** Classes that do not fit together fail with HotSpot's errors and messages, and selection follows the JVMS. */
@SuppressWarnings("deprecation")
public class LinkageMessages {
    static final String OBJECT = "java/lang/Object";
    static final String TEXT = "()Ljava/lang/String;";
    static final int INTERFACE = ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT;

    /** A loader that defines the classes described to it, and passes the rest to its parent. */
    static class World extends ClassLoader {
        final Map<String, ClassWriter> writers = new HashMap<>();
        int attempts;

        World(String name, ClassLoader parent) {
            super(name, parent);
        }

        Type type(int access, String name, String parent, String... interfaces) {
            ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
            writer.visit(V17, access, name, null, parent, interfaces);
            writers.put(name.replace('/', '.'), writer);
            Type type = new Type(name, writer);
            if ((access & ACC_INTERFACE) == 0) {
                type.code(ACC_PUBLIC, "<init>", "()V", code -> {
                    code.visitVarInsn(ALOAD, 0);
                    code.visitMethodInsn(INVOKESPECIAL, parent, "<init>", "()V", false);
                    code.visitInsn(RETURN);
                });
            }
            return type;
        }

        Type plain(String name) {
            return type(ACC_PUBLIC, name, OBJECT);
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.equals("Throws")) {
                throw new IllegalStateException("attempt " + ++attempts);
            }
            if (name.equals("ThrowsError")) {
                throw new AssertionError("attempt " + ++attempts);
            }
            if (!writers.containsKey(name)) {
                return super.loadClass(name, resolve);
            }
            Class<?> known = findLoadedClass(name);
            return known != null ? known : define(name, name);
        }

        Class<?> define(String name, String described) {
            byte[] bytes = writers.get(described).toByteArray();
            return defineClass(name, bytes, 0, bytes.length);
        }

        /** Runs code that leaves a reference on the stack, twice, since a failure must repeat. */
        void run(Consumer<MethodVisitor> body) throws Exception {
            plain("Main").code(
                ACC_PUBLIC | ACC_STATIC,
                "run",
                "()Ljava/lang/Object;",
                body.andThen(code -> {
                    code.visitInsn(ARETURN);
                })
            );
            for (int i = 0; i < 2; i++) {
                try {
                    System.out.println("  " + loadClass("Main").getMethod("run").invoke(null));
                } catch (InvocationTargetException e) {
                    report(e.getCause());
                }
            }
        }
    }

    record Type(String name, ClassWriter writer) {
        Type code(int access, String method, String descriptor, Consumer<MethodVisitor> body) {
            MethodVisitor code = writer.visitMethod(access, method, descriptor, null, null);
            body.accept(code);
            code.visitMaxs(0, 0);
            return this;
        }

        /** Declares m, which returns the name of its class. */
        Type method(int access) {
            if ((access & ACC_ABSTRACT) != 0) {
                writer.visitMethod(access, "m", TEXT, null, null);
                return this;
            }
            return code(access, "m", TEXT, code -> {
                code.visitLdcInsn(name);
                code.visitInsn(ARETURN);
            });
        }

        /** Declares a public method that calls the owner's m on its own receiver. */
        Type caller(int opcode, String owner, boolean isInterface) {
            return code(ACC_PUBLIC, "call", TEXT, code -> {
                code.visitVarInsn(ALOAD, 0);
                code.visitMethodInsn(opcode, owner, "m", TEXT, isInterface);
                code.visitInsn(ARETURN);
            });
        }

        Type field(int access) {
            writer.visitField(access, "f", "Ljava/lang/String;", null, null);
            return this;
        }
    }

    interface Scenario {
        void play(World world) throws Exception;
    }

    static void report(Throwable error) {
        String cause = error.getCause() == null ? "" : " <- " + error.getCause();
        System.out.println("  " + (error + cause).replaceAll("@(0x)?[0-9a-f]+|\\d*[/+]0x[0-9a-f]+", "@"));
    }

    static void scenario(String label, Scenario scenario) throws Exception {
        System.out.println(label);
        try {
            scenario.play(new World("world", null));
        } catch (LinkageError | SecurityException e) {
            report(e);
        }
    }

    static Consumer<MethodVisitor> create(String name) {
        return code -> {
            code.visitTypeInsn(NEW, name);
            code.visitInsn(DUP);
            code.visitMethodInsn(INVOKESPECIAL, name, "<init>", "()V", false);
        };
    }

    static Consumer<MethodVisitor> call(String receiver, int opcode, String owner, String method) {
        return create(receiver).andThen(code ->
            code.visitMethodInsn(opcode, owner, method, TEXT, opcode == INVOKEINTERFACE)
        );
    }

    static void callStatic(World world, String owner, boolean isInterface) throws Exception {
        world.run(code -> code.visitMethodInsn(INVOKESTATIC, owner, "m", TEXT, isInterface));
    }

    static void readStatic(World world, String owner) throws Exception {
        world.run(code -> code.visitFieldInsn(GETSTATIC, owner, "f", "Ljava/lang/String;"));
    }

    static void definitions() throws Exception {
        scenario("wrong name", world -> {
            world.plain("p/A");
            world.define("q.B", "p.A");
        });
        scenario("duplicate", world -> {
            world.plain("A");
            world.define("A", "A");
            world.define("A", "A");
        });
        scenario("reserved package", world -> {
            world.plain("java/evil/A");
            world.define(null, "java.evil.A");
        });
        scenario("cycle", world -> {
            world.type(ACC_PUBLIC, "p/A", "p/B");
            world.type(ACC_PUBLIC, "p/B", "p/A");
            world.loadClass("p.A");
        });
        String[] parents = {
            "java/lang/String",
            "java/lang/Runnable",
            "java/lang/AbstractStringBuilder",
            "jdk/internal/misc/VM",
            "java/lang/reflect/Executable",
            "p/Missing"
        };
        for (String parent : parents) {
            scenario("extends " + parent, world -> {
                world.type(ACC_PUBLIC, "p/A", parent);
                world.loadClass("p.A");
            });
        }
        String[] interfaces = {
            OBJECT,
            "java/lang/constant/ConstantDesc",
            "java/util/stream/Sink",
            "sun/nio/ch/SelChImpl"
        };
        for (String name : interfaces) {
            scenario("implements " + name, world -> {
                world.type(ACC_PUBLIC, "p/A", OBJECT, name);
                world.loadClass("p.A");
            });
        }
        scenario("overrides final", world -> {
            world.plain("p/A").method(ACC_PUBLIC | ACC_FINAL);
            world.type(ACC_PUBLIC, "p/B", "p/A").method(ACC_PUBLIC);
            world.loadClass("p.B");
        });
    }

    static void resolutions() throws Exception {
        scenario("missing class", world -> world.run(create("p/Missing")));
        scenario("missing array", world ->
            world.run(code -> {
                code.visitInsn(ICONST_0);
                code.visitTypeInsn(ANEWARRAY, "[Lp/Missing;");
            })
        );
        scenario("unexported class", world -> world.run(create("jdk/internal/misc/VM")));
        for (int access : new int[] { 0, ACC_PUBLIC | ACC_ABSTRACT }) {
            scenario("new of access " + access, world -> {
                world.type(access, "p/A", OBJECT);
                world.run(create("p/A"));
            });
        }
        for (int access : new int[] { ACC_STATIC | ACC_PRIVATE, ACC_STATIC | ACC_PROTECTED, ACC_STATIC, ACC_PUBLIC }) {
            scenario("static field of access " + access, world -> {
                world.plain("p/A").field(access);
                readStatic(world, "p/A");
            });
            scenario("static method of access " + access, world -> {
                world.plain("p/A").method(access);
                callStatic(world, "p/A", false);
            });
        }
        scenario("no field", world -> readStatic(world, OBJECT));
        scenario("no method", world -> callStatic(world, OBJECT, false));
        scenario("class as interface", world -> callStatic(world, OBJECT, true));
        scenario("interface as class", world -> callStatic(world, "java/util/List", false));
        scenario("virtual call of an interface", world ->
            world.run(code -> {
                code.visitInsn(ACONST_NULL);
                code.visitMethodInsn(INVOKEVIRTUAL, "java/util/List", "m", TEXT, false);
            })
        );
        scenario("interface call of a class", world -> world.run(call(OBJECT, INVOKEINTERFACE, OBJECT, "toString")));
        scenario("virtual call of a static", world -> {
            world.plain("A").method(ACC_PUBLIC | ACC_STATIC);
            world.run(call("A", INVOKEVIRTUAL, "A", "m"));
        });
        scenario("interface call of a static", world -> {
            world.type(INTERFACE, "I", OBJECT).method(ACC_PUBLIC | ACC_STATIC);
            world.run(call(OBJECT, INVOKEINTERFACE, "I", "m"));
        });
        scenario("inherited constructor", world -> {
            world.type(ACC_PUBLIC, "A", "java/lang/Error");
            world.run(code -> {
                code.visitTypeInsn(NEW, "A");
                code.visitInsn(DUP);
                code.visitLdcInsn("text");
                code.visitMethodInsn(INVOKESPECIAL, "A", "<init>", "(Ljava/lang/String;)V", false);
            });
        });
        scenario("final of another class", world -> {
            world.plain("A").field(ACC_PUBLIC | ACC_STATIC | ACC_FINAL);
            world.run(LinkageMessages::storeStatic);
        });
        scenario("final outside the initialiser", world -> {
            world
                .plain("A")
                .field(ACC_STATIC | ACC_FINAL)
                .code(ACC_STATIC, "m", TEXT, code -> {
                    storeStatic(code);
                    code.visitInsn(ARETURN);
                });
            callStatic(world, "A", false);
        });
        scenario("false nest member", world -> {
            world.plain("A").method(ACC_PRIVATE | ACC_STATIC).writer.visitNestHost("Main");
            callStatic(world, "A", false);
        });
        scenario("missing nest host", world -> {
            world.plain("A").field(ACC_PRIVATE | ACC_STATIC).writer.visitNestHost("Missing");
            readStatic(world, "A");
        });
        scenario("failed initialiser", world -> {
            world
                .plain("A")
                .field(ACC_STATIC)
                .code(ACC_STATIC, "<clinit>", "()V", code -> {
                    create("java/lang/IllegalStateException").accept(code);
                    code.visitInsn(ATHROW);
                });
            readStatic(world, "A");
        });
        for (int kind : new int[] { H_INVOKESTATIC, H_GETSTATIC }) {
            String descriptor = kind == H_GETSTATIC ? "I" : TEXT;
            scenario("missing handle of kind " + kind, world ->
                world.run(code -> code.visitLdcInsn(new Handle(kind, OBJECT, "m", descriptor, false)))
            );
        }
        scenario("failed bootstrap", world ->
            world.run(code -> {
                code.visitInvokeDynamicInsn(
                    "m",
                    TEXT,
                    new Handle(H_INVOKESTATIC, "java/lang/System", "gc", "()V", false)
                );
            })
        );
    }

    static void storeStatic(MethodVisitor code) {
        code.visitLdcInsn("value");
        code.visitInsn(DUP);
        code.visitFieldInsn(PUTSTATIC, "A", "f", "Ljava/lang/String;");
    }

    static void selections() throws Exception {
        int[] accesses = {
            ACC_PUBLIC,
            ACC_PROTECTED,
            0,
            ACC_PRIVATE,
            ACC_PUBLIC | ACC_STATIC,
            ACC_PUBLIC | ACC_ABSTRACT
        };
        for (int access : accesses) {
            scenario("implementation of access " + access, world -> {
                world.type(INTERFACE, "I", OBJECT).method(ACC_PUBLIC | ACC_ABSTRACT);
                world.type(ACC_PUBLIC | ACC_ABSTRACT, "A", OBJECT).method(access);
                world.type(ACC_PUBLIC, "B", "A", "I");
                world.run(call("B", INVOKEINTERFACE, "I", "m"));
            });
            scenario("package-private overridden through access " + access, world -> {
                world.plain("p/A").method(0).caller(INVOKEVIRTUAL, "p/A", false);
                world.type(ACC_PUBLIC | ACC_ABSTRACT, "p/B", "p/A").method(access);
                world.type(ACC_PUBLIC, "q/C", "p/B").method(ACC_PUBLIC);
                world.run(call("q/C", INVOKEVIRTUAL, "p/A", "call"));
            });
            scenario("super call past access " + access, world -> {
                world.plain("A").method(ACC_PUBLIC);
                world.type(ACC_PUBLIC | ACC_ABSTRACT, "B", "A").method(access);
                world.type(ACC_PUBLIC, "C", "B").caller(INVOKESPECIAL, "A", false);
                world.run(call("C", INVOKEVIRTUAL, "C", "call"));
            });
        }
        scenario("package-private overridden across another package", world -> {
            world.plain("p/A").method(0).caller(INVOKEVIRTUAL, "p/A", false);
            world.type(ACC_PUBLIC, "q/B", "p/A").method(0);
            world.type(ACC_PUBLIC, "p/C", "q/B").method(0);
            world.run(call("p/C", INVOKEVIRTUAL, "p/A", "call"));
        });
        for (int opcode : new int[] { INVOKEVIRTUAL, INVOKEINTERFACE }) {
            for (int access : new int[] { ACC_PUBLIC, ACC_PUBLIC | ACC_ABSTRACT }) {
                scenario("default beside access " + access + " by " + opcode, world -> {
                    world.type(INTERFACE, "p/I", OBJECT).method(ACC_PUBLIC);
                    world.type(INTERFACE, "p/J", OBJECT).method(access);
                    world.type(ACC_PUBLIC, "A", OBJECT, "p/I", "p/J");
                    world.run(call("A", opcode, opcode == INVOKEVIRTUAL ? "A" : "p/J", "m"));
                });
            }
        }
        scenario("super call past a static method to a default", world -> {
            world.type(INTERFACE, "I", OBJECT).method(ACC_PUBLIC);
            world.type(INTERFACE, "J", OBJECT, "I").method(ACC_PUBLIC);
            world.type(ACC_PUBLIC, "A", OBJECT, "I");
            world.type(ACC_PUBLIC, "B", "A").method(ACC_PUBLIC | ACC_STATIC);
            world.type(ACC_PUBLIC, "C", "B", "J");
            world.type(ACC_PUBLIC, "D", "C").caller(INVOKESPECIAL, "A", false);
            world.run(call("D", INVOKEVIRTUAL, "D", "call"));
        });
        scenario("abstract override", world -> {
            world.plain("A").method(ACC_PUBLIC);
            world.type(ACC_PUBLIC | ACC_ABSTRACT, "B", "A").method(ACC_PUBLIC | ACC_ABSTRACT);
            world.type(ACC_PUBLIC, "C", "B");
            world.run(call("C", INVOKEVIRTUAL, "A", "m"));
        });
        scenario("not an implementation", world -> {
            world.type(INTERFACE, "I", OBJECT).method(ACC_PUBLIC);
            world.run(call(OBJECT, INVOKEINTERFACE, "I", "m"));
        });
        scenario("more specific default", world -> {
            world.type(INTERFACE, "I", OBJECT).method(ACC_PUBLIC);
            world.type(INTERFACE, "J", OBJECT, "I").method(ACC_PUBLIC);
            world.type(ACC_PUBLIC, "A", OBJECT, "I");
            world.type(ACC_PUBLIC, "B", "A", "J");
            world.run(call("B", INVOKEVIRTUAL, "A", "m"));
        });
    }

    /** Each of two loaders has its own p.T, and a member of the parent's mentions it. */
    static void constraint(String label, boolean loadsFirst, Scenario use) throws Exception {
        scenario(label, parent -> {
            World child = new World("child", parent);
            parent.plain("p/T");
            child.plain("p/T");
            Consumer<MethodVisitor> body = code -> {
                code.visitInsn(ACONST_NULL);
                code.visitInsn(ARETURN);
            };
            Type owner = parent.plain("p/A").code(ACC_PUBLIC, "get", "()Lp/T;", body);
            owner.writer.visitField(ACC_PUBLIC | ACC_STATIC, "f", "Lp/T;", null, null);
            parent.type(INTERFACE, "p/I", OBJECT).code(ACC_PUBLIC, "get", "()Lp/T;", body);
            child.type(ACC_PUBLIC, "p/Extends", "p/A").code(ACC_PUBLIC, "get", "()Lp/T;", body);
            child.type(ACC_PUBLIC, "p/Implements", OBJECT, "p/I").code(ACC_PUBLIC, "get", "()Lp/T;", body);
            parent.loadClass("p.T");
            if (loadsFirst) {
                child.loadClass("p.T");
            }
            use.play(child);
            child.loadClass("p.T");
        });
    }

    static Handle library(String owner, String name, String parameters, String result) {
        String start = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;";
        return new Handle(H_INVOKESTATIC, "java/lang/invoke/" + owner, name, start + parameters + ")" + result, false);
    }

    static jdk.internal.org.objectweb.asm.Type methodType(String descriptor) {
        return jdk.internal.org.objectweb.asm.Type.getMethodType(descriptor);
    }

    static Consumer<MethodVisitor> lambda(String face, String descriptor) {
        String type = "Ljava/lang/invoke/MethodType;";
        Handle factory = library(
            "LambdaMetafactory",
            "metafactory",
            type + type + "Ljava/lang/invoke/MethodHandle;" + type,
            "Ljava/lang/invoke/CallSite;"
        );
        Handle target = new Handle(H_INVOKESTATIC, "java/lang/System", "lineSeparator", TEXT, false);
        return code ->
            code.visitInvokeDynamicInsn(
                "get",
                "()L" + face + ";",
                factory,
                methodType(descriptor),
                target,
                methodType(descriptor)
            );
    }

    static Consumer<MethodVisitor> nullConstant(String descriptor) {
        Handle factory = library("ConstantBootstraps", "nullConstant", "Ljava/lang/Class;", "Ljava/lang/Object;");
        return code -> code.visitLdcInsn(new ConstantDynamic("none", descriptor, factory));
    }

    static void bootstraps() throws Exception {
        for (String thrown : List.of(
            "IllegalStateException",
            "AssertionError",
            "UnsatisfiedLinkError",
            "StackOverflowError"
        )) {
            scenario("lambda whose interface throws " + thrown, world -> {
                world
                    .type(INTERFACE, "I", OBJECT)
                    .method(ACC_PUBLIC)
                    .code(ACC_STATIC, "<clinit>", "()V", code -> {
                        create("java/lang/" + thrown).accept(code);
                        code.visitInsn(ATHROW);
                    });
                world.run(lambda("I", TEXT));
            });
        }
        scenario("lambda of a sealed interface", world -> {
            world.type(INTERFACE, "I", OBJECT).writer.visitPermittedSubclassExperimental("A");
            world.run(lambda("I", TEXT));
        });
        for (String name : List.of("Missing", "p/Closed", "Throws", "ThrowsError")) {
            Map<String, Consumer<MethodVisitor>> uses = new LinkedHashMap<>();
            uses.put("lambda of ", lambda(name, TEXT));
            uses.put("lambda that returns ", lambda("java/lang/Runnable", "()L" + name + ";"));
            uses.put("dynamic constant of ", nullConstant("L" + name + ";"));
            uses.put("method type with ", code -> code.visitLdcInsn(methodType("(L" + name + ";)V")));
            uses.put("handle in ", code -> code.visitLdcInsn(new Handle(H_GETSTATIC, name, "f", "I", false)));
            for (var use : uses.entrySet()) {
                scenario(use.getKey() + name, world -> {
                    world.type(0, "p/Closed", OBJECT);
                    world.run(use.getValue());
                });
            }
        }
        for (int opcode : new int[] { INVOKEDYNAMIC, INVOKEVIRTUAL }) {
            scenario("too many arguments for " + opcode, world ->
                world.run(code -> {
                    String descriptor = "(" + "J".repeat(130) + ")Ljava/lang/Object;";
                    code.visitLdcInsn(new Handle(H_INVOKESTATIC, "java/lang/System", "gc", "()V", false));
                    IntStream.range(0, 130).forEach(i -> code.visitInsn(LCONST_0));
                    if (opcode == INVOKEVIRTUAL) {
                        code.visitMethodInsn(opcode, "java/lang/invoke/MethodHandle", "invoke", descriptor, false);
                    } else {
                        code.visitInvokeDynamicInsn(
                            "m",
                            descriptor,
                            new Handle(H_INVOKESTATIC, "java/lang/System", "gc", "()V", false)
                        );
                    }
                })
            );
        }
    }

    static void handles() throws Exception {
        for (int access : new int[] { ACC_PRIVATE, ACC_PROTECTED, ACC_PUBLIC | ACC_FINAL, ACC_PUBLIC | ACC_STATIC }) {
            for (int kind = H_GETFIELD; kind <= H_INVOKEINTERFACE; kind++) {
                Handle handle = kind <= H_PUTSTATIC
                    ? new Handle(kind, "p/A", "f", "Ljava/lang/String;", false)
                    : kind == H_NEWINVOKESPECIAL
                        ? new Handle(kind, "p/A", "<init>", "(I)V", false)
                        : new Handle(kind, "p/A", "m", TEXT, kind == H_INVOKEINTERFACE);
                scenario("handle of kind " + kind + " and access " + access, world -> {
                    world.plain("p/A").field(access).method(access);
                    world.run(code -> code.visitLdcInsn(handle));
                });
            }
        }
    }

    static void hiddenClasses() throws Exception {
        scenario("hidden class named like a permitted class, and like its superclass", world -> {
            world
                .plain("Host")
                .code(ACC_PUBLIC | ACC_STATIC, "lookup", "()Ljava/lang/Object;", code -> {
                    code.visitMethodInsn(
                        INVOKESTATIC,
                        "java/lang/invoke/MethodHandles",
                        "lookup",
                        "()Ljava/lang/invoke/MethodHandles$Lookup;",
                        false
                    );
                    code.visitInsn(ARETURN);
                });
            Lookup lookup = (Lookup) world.loadClass("Host").getMethod("lookup").invoke(null);
            world.plain("A");
            world.plain("Sealed").writer.visitPermittedSubclassExperimental("A");
            for (String parent : List.of("Sealed", "A")) {
                ClassWriter writer = new ClassWriter(0);
                writer.visit(V17, ACC_PUBLIC, "A", null, parent, null);
                try {
                    System.out.println(
                        "  " + lookup.defineHiddenClass(writer.toByteArray(), true).lookupClass().getSuperclass()
                    );
                } catch (LinkageError e) {
                    report(e);
                }
            }
        });
    }

    public static void main(String[] args) throws Exception {
        definitions();
        resolutions();
        selections();
        bootstraps();
        handles();
        hiddenClasses();
        for (boolean loadsFirst : new boolean[] { true, false }) {
            constraint("field constraint", loadsFirst, world ->
                world.run(code -> code.visitFieldInsn(GETSTATIC, "p/A", "f", "Lp/T;"))
            );
            constraint("method constraint", loadsFirst, world ->
                world.run(
                    create("p/A").andThen(code -> {
                        code.visitMethodInsn(INVOKEVIRTUAL, "p/A", "get", "()Lp/T;", false);
                    })
                )
            );
        }
        constraint("overriding constraint", true, world -> world.run(create("p/Extends")));
        constraint("implementing constraint", true, world -> world.run(create("p/Implements")));
    }
}
