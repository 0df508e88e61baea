// native: FunctionTable.c
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Walks the JNI function table: fields, calls and arrays of every type, classes, strings, exceptions and buffers. */
public class FunctionTable extends java.util.ArrayList<Object> {
    static {
        System.loadLibrary("FunctionTable");
    }

    boolean fieldZ;
    byte fieldB;
    char fieldC;
    short fieldS;
    int fieldI = 77;
    long fieldJ;
    float fieldF;
    double fieldD;
    static boolean staticZ;
    static byte staticB;
    static char staticC;
    static short staticS;
    static int staticI;
    static long staticJ;
    static float staticF;
    static double staticD;

    boolean next(boolean v) {
        return !v;
    }

    byte next(byte v) {
        return ++v;
    }

    char next(char v) {
        return ++v;
    }

    short next(short v) {
        return ++v;
    }

    int next(int v) {
        return ++v;
    }

    long next(long v) {
        return ++v;
    }

    float next(float v) {
        return ++v;
    }

    double next(double v) {
        return ++v;
    }

    static boolean same(boolean v) {
        return v;
    }

    static byte same(byte v) {
        return v;
    }

    static char same(char v) {
        return v;
    }

    static short same(short v) {
        return v;
    }

    static int same(int v) {
        return v;
    }

    static long same(long v) {
        return v;
    }

    static float same(float v) {
        return v;
    }

    static double same(double v) {
        return v;
    }

    @Override
    public String toString() {
        return "table " + fieldI;
    }

    static void print(String text, Object value) {
        if (value instanceof Throwable t) {
            value = t.getClass().getName();
        }
        if (value instanceof char[] chars) {
            value = new String(chars);
        }
        if (value instanceof String s && !s.matches("[ -~]*")) {
            value = s.chars().boxed().toList();
        }
        System.out.println(text + " " + Arrays.deepToString(new Object[] { value }));
    }

    native void primitives();

    native void classes();

    static native void strings(String text);

    static native String copyRest(String text, int start);

    /** Plain characters are copied in runs, which another may interrupt anywhere. */
    static void longStrings() {
        int wrong = 0;
        for (char odd : "\0\u007f\u0080\u00ff\u07ff\u0800".toCharArray()) {
            for (int place = 0; place < 60; place++) {
                String text = new StringBuilder("0123456789".repeat(6)).insert(place, odd).toString();
                wrong += text.substring(place % 7).equals(copyRest(text, place % 7)) ? 0 : 1;
            }
        }
        System.out.println("long strings: " + wrong + " wrong");
    }

    static native void errors() throws java.io.IOException;

    static native ByteBuffer buffers(ByteBuffer direct, ByteBuffer heap);

    public static void main(String[] args) {
        FunctionTable table = new FunctionTable();
        table.primitives();
        System.out.println(
            table.fieldZ +
            " " +
            table.fieldB +
            " " +
            table.fieldS +
            " " +
            table.fieldJ +
            " " +
            staticB +
            " " +
            (int) staticC +
            " " +
            staticF +
            " " +
            staticD
        );
        table.classes();
        strings("a\0\u00e9\u20ac\ud83d\ude00");
        strings("latin\u00ff");
        longStrings();
        try {
            errors();
        } catch (java.io.IOException e) {
            System.out.println(e + " at " + e.getStackTrace()[0]);
        }
        ByteBuffer direct = ByteBuffer.allocateDirect(16), wrapped = buffers(
            direct.position(4).slice(),
            ByteBuffer.allocate(1)
        );
        System.out.println(
            direct.get(5) +
            " " +
            wrapped.isDirect() +
            " " +
            wrapped.capacity() +
            " " +
            Integer.toHexString(wrapped.getInt())
        );
    }
}
