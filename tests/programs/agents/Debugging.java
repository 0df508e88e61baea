// javac: -g
import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.nio.charset.StandardCharsets;
import java.util.*;

/** A debugger stops a program whose code is hot, steps through it, and reads and changes what it finds. */
public class Debugging {
    public static class Subject {
        static int watched;

        static int twice(int value) {
            int doubled = value * 2;
            return doubled;
        }

        static void warmed() {}

        static String word() {
            return " before";
        }

        static int compute(int count, String label) {
            int total = twice(count);
            watched = total;
            try {
                throw new IllegalStateException(label);
            } catch (IllegalStateException expected) {
                total++;
            }
            return total;
        }

        public static void main(String[] args) {
            for (int i = 0; i < 50_000; i++) {
                compute(i, "warm");
            }
            warmed();
            System.out.println("result " + compute(20, "last") + word());
        }
    }

    static VirtualMachine machine;
    static EventRequestManager requests;

    static <T extends Event> T await(Class<T> type) throws Exception {
        machine.resume();
        while (true) {
            EventSet events = machine.eventQueue().remove();
            for (Event event : events) {
                if (type.isInstance(event)) {
                    return type.cast(event);
                }
            }
            events.resume();
        }
    }

    static <T extends Event> T once(EventRequest request, Class<T> type) throws Exception {
        request.enable();
        T event = await(type);
        requests.deleteEventRequest(request);
        if (event instanceof Locatable place) {
            System.out.println(type.getSimpleName() + " " + place.location().method().name() + " " + place.location());
        }
        return event;
    }

    static ThreadReference stopIn(ReferenceType type, String method) throws Exception {
        Location start = type.methodsByName(method).get(0).location();
        return once(requests.createBreakpointRequest(start), BreakpointEvent.class).thread();
    }

    static void step(ThreadReference thread, int depth) throws Exception {
        once(requests.createStepRequest(thread, StepRequest.STEP_LINE, depth), StepEvent.class);
    }

    static void swapCode(ReferenceType type) throws Exception {
        try (var in = Debugging.class.getResourceAsStream(type.name() + ".class")) {
            String file = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
            machine.redefineClasses(
                Map.of(type, file.replace("before", "behind").getBytes(StandardCharsets.ISO_8859_1))
            );
        }
    }

    static void launch() throws Exception {
        var connector = Bootstrap.virtualMachineManager().defaultConnector();
        var arguments = connector.defaultArguments();
        arguments
            .get("options")
            .setValue(
                System.getenv().getOrDefault("JAVA_FLAGS", "") +
                " -XX:Interpreter=template" +
                " -XX:+IgnoreUnrecognizedVMOptions -cp \"" +
                System.getProperty("java.class.path") +
                "\""
            );
        arguments.get("main").setValue(Subject.class.getName());
        machine = connector.launch(arguments);
        requests = machine.eventRequestManager();
        machine.eventQueue().remove();
    }

    public static void main(String[] args) throws Exception {
        launch();
        ClassPrepareRequest preparation = requests.createClassPrepareRequest();
        preparation.addClassFilter(Subject.class.getName());
        ClassType type = (ClassType) once(preparation, ClassPrepareEvent.class).referenceType();
        stopIn(type, "warmed");
        ThreadReference thread = stopIn(type, "compute");
        System.out.println(thread.name() + " " + thread.frame(0).getArgumentValues());
        thread.frames().forEach(frame -> System.out.println("  at " + frame.location()));
        step(thread, StepRequest.STEP_INTO);
        step(thread, StepRequest.STEP_OVER);
        StackFrame frame = thread.frame(0);
        System.out.println(frame.getValue(frame.visibleVariableByName("doubled")));
        frame.setValue(frame.visibleVariableByName("doubled"), machine.mirrorOf(50));
        step(thread, StepRequest.STEP_OUT);
        Field field = type.fieldByName("watched");
        var change = once(requests.createModificationWatchpointRequest(field), ModificationWatchpointEvent.class);
        System.out.println(change.valueCurrent() + " becomes " + change.valueToBe());
        System.out.println(
            type.invokeMethod(thread, type.methodsByName("twice").get(0), List.of(machine.mirrorOf(4)), 0)
        );
        var thrown = once(requests.createExceptionRequest(null, true, true), ExceptionEvent.class);
        System.out.println(thrown.exception().type().name() + " caught at " + thrown.catchLocation());
        System.out.println(once(requests.createMethodExitRequest(), MethodExitEvent.class).returnValue());
        swapCode(type);
        await(VMDeathEvent.class);
        machine.resume();
        System.out.println(machine.process().inputReader().readLine() + ", status " + machine.process().waitFor());
    }
}
