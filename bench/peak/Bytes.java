// flags: -Xmx256m
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.zip.CRC32;

/** Binary data: buffers, variable handles, digests and encodings. */
public class Bytes {
    static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    static final int RECORDS = 256, RECORD_SIZE = 24;
    static final ByteBuffer HEAP = ByteBuffer.allocate(RECORDS * RECORD_SIZE);
    static final ByteBuffer DIRECT = ByteBuffer.allocateDirect(RECORDS * RECORD_SIZE).order(ByteOrder.LITTLE_ENDIAN);

    /** Writes big-endian records, converts them into a direct buffer, and hashes the originals. */
    static long buffers(int n) {
        long sum = 0;
        for (int round = 0; round < n; round++) {
            HEAP.clear();
            for (int i = 0; i < RECORDS; i++) {
                HEAP.putLong(sum + i)
                    .putDouble(i * 0.5)
                    .putInt(round)
                    .putShort((short) i)
                    .put((byte) 1)
                    .put((byte) round);
            }
            HEAP.flip();
            DIRECT.clear();
            while (HEAP.hasRemaining()) {
                DIRECT.putLong(HEAP.getLong())
                    .putDouble(HEAP.getDouble())
                    .putInt(HEAP.getInt())
                    .putInt(HEAP.getShort() + HEAP.getShort());
            }
            for (int at = 0; at < DIRECT.limit(); at += RECORD_SIZE) {
                sum += DIRECT.getInt(at + 20);
            }
            byte[] raw = HEAP.array();
            for (int at = 0; at < raw.length; at += 8) {
                sum += (long) LONGS.get(raw, at) >>> 3;
            }
        }
        return sum;
    }

    /** Sends 4 KB through Base64 and back, then through SHA-256 and CRC-32. */
    static long digests(int n) throws Exception {
        MessageDigest sha = MessageDigest.getInstance("SHA-256");
        CRC32 crc = new CRC32();
        byte[] message = new byte[4096];
        for (int i = 0; i < n; i++) {
            message = Base64.getDecoder().decode(Base64.getEncoder().encode(message));
            System.arraycopy(sha.digest(message), 0, message, (i * 32) & 4095, 32);
            crc.update(message);
        }
        return crc.getValue();
    }

    public static void main(String[] args) throws Exception {
        Harness.init(args, 1.3);
        Harness.time("bytebuffer", 10, Bytes::buffers);
        Harness.time("sha256-crc32-base64", 5, Bytes::digests);
    }
}
