import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * The library's loops that the VM replaces with kernels, on random lengths and alignments. The last round of each is
 * long enough to run with its arrays pinned, while another thread collects.
 */
public class Kernels {
    static final int ROUNDS = 150;
    static final int LONG = 70_000;
    static final Random RANDOM = new Random(1);
    static long sum;

    interface Round {
        void run(int size) throws Exception;
    }

    static void note(long value) {
        sum = sum * 1_000_003 + value;
    }

    static void note(byte[] bytes) {
        for (byte value : bytes) {
            note(value);
        }
    }

    static void note(CharSequence text) {
        for (int i = 0; i < text.length(); i++) {
            note(text.charAt(i));
        }
    }

    static byte[] bytes(int size) {
        byte[] bytes = new byte[size];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    static int upTo(int greatest) {
        return RANDOM.nextInt(greatest + 1);
    }

    /** A few letters, so that searches find near misses, and perhaps one character from another range. */
    static String text(int size) {
        char[] chars = new char[size];
        for (int i = 0; i < size; i++) {
            chars[i] = (char) ('a' + upTo(2));
        }
        if (size > 0) {
            chars[upTo(size - 1)] = "a\u007f\u0080\u00ff\u0100\u8061".charAt(upTo(5));
        }
        return new String(chars);
    }

    static void compareAndSearch(int size) {
        String text = text(size);
        int cut = upTo(size);
        for (String other : List.of(text.substring(0, cut) + text(size - cut), text.substring(0, cut), text + "")) {
            note(text.equals(other) ? 1 : 0);
            note(text.compareTo(other));
            note(other.compareTo(text + '\u0100') + other.compareTo(text.replace('\u0080', '\u0180')));
            note(other.hashCode());
            note(Arrays.equals(text.toCharArray(), other.toCharArray()) ? 1 : 0);
        }
        String pattern = text.substring(cut, Math.min(size, cut + upTo(20)));
        note(text.indexOf(pattern));
        note(text.indexOf(pattern + "b", upTo(size + 2) - 1));
        note((text + '\u0161').indexOf(pattern + "b", upTo(size)));
        note(text.indexOf(text.substring(size - cut)) + ("a".repeat(size) + "ba").indexOf("a".repeat(upTo(99)) + "ba"));
        // The bytes of this pattern also occur at odd places, between characters.
        String wide = text.replace('a', '\u0100').replace('b', '\u0001').replace('c', '\u0101');
        note(wide.indexOf("\u0100\u0001\u0101\u0100", upTo(size)));
        for (char wanted : "cz\u00ff\u0100\u8061".toCharArray()) {
            note(text.indexOf(wanted, upTo(size)));
        }
    }

    /** Texts of up to two blocks and patterns of up to one have a search of their own. */
    static void searchShort(int size) {
        String text = text(size % 35).replace('c', size % 3 == 0 ? '\0' : 'c');
        for (int length = 1; length <= Math.min(text.length(), 17); length++) {
            int place = upTo(text.length() - length);
            String pattern = text.substring(place, place + length);
            note(text.indexOf(pattern) + 100 * text.indexOf(pattern, upTo(text.length())));
            note(text.indexOf(pattern + "a") + 100 * ("\u0161" + text).indexOf(pattern, upTo(place + 2)));
        }
    }

    static void convert(int size) throws Exception {
        String text = text(size);
        int start = upTo(size / 2);
        char[] chars = new char[size + 3];
        text.getChars(start, size, chars, upTo(3));
        note(new String(chars, 1, size));
        note(new StringBuilder(text).append('\u2603').deleteCharAt(size).toString());
        for (Charset charset : List.of(
            StandardCharsets.UTF_8,
            StandardCharsets.ISO_8859_1,
            StandardCharsets.US_ASCII
        )) {
            byte[] encoded = text.getBytes(charset);
            note(new String(encoded, start, encoded.length - start, charset));
            var encoder = charset.newEncoder().onUnmappableCharacter(CodingErrorAction.REPLACE);
            note(encoder.encode(CharBuffer.wrap(chars)).array());
        }
    }

    static void arrays(int size) {
        int start = upTo(size);
        int end = start + upTo(size - start);
        byte[] bytes = bytes(size);
        byte[] otherBytes = bytes.clone();
        Arrays.fill(otherBytes, start, end, (byte) RANDOM.nextInt());
        note(otherBytes);
        note(Arrays.mismatch(bytes, otherBytes));
        note(Arrays.equals(bytes, size % 16 == 0 ? null : otherBytes) ? 1 : 0);
        ByteBuffer overlapping = ByteBuffer.allocateDirect(size).put(bytes);
        overlapping.put(upTo(start), overlapping, start, end - start).get(0, bytes = new byte[size]);
        note(bytes);
        note(Arrays.compare(bytes, start / 2, size, otherBytes, start / 2, size));
        note(ByteBuffer.allocateDirect(size).put(bytes).flip().mismatch(ByteBuffer.wrap(otherBytes)));
        ByteBuffer swapped = ByteBuffer.allocateDirect(size).put(bytes).position(start);
        short[] twos = new short[swapped.remaining() / 2];
        int[] fours = new int[swapped.remaining() / 4];
        long[] eights = new long[swapped.remaining() / 8];
        swapped.asShortBuffer().get(twos);
        swapped.asIntBuffer().get(fours);
        swapped.asLongBuffer().get(eights);
        note(Arrays.hashCode(twos) + Arrays.hashCode(fours) + Arrays.hashCode(eights));
        short[] shorts = new short[size];
        Arrays.fill(shorts, start, end, (short) RANDOM.nextInt());
        note(Arrays.hashCode(shorts) + Arrays.mismatch(shorts, new short[size]));
        float[] floats = new float[size];
        Arrays.fill(floats, Float.NaN);
        float[] otherFloats = floats.clone();
        Arrays.fill(floats, start, end, size % 2 == 0 ? Float.intBitsToFloat(0x7fc00001) : -0f);
        note(Arrays.hashCode(floats) + Arrays.mismatch(floats, otherFloats));
        double[] doubles = new double[size];
        Arrays.fill(doubles, start, end, RANDOM.nextDouble());
        note(Arrays.hashCode(doubles));
        long[] longs = new long[size];
        Arrays.fill(longs, RANDOM.nextLong());
        long[] otherLongs = longs.clone();
        Arrays.fill(longs, start, end, -1);
        note(Arrays.hashCode(longs) + Arrays.mismatch(longs, otherLongs));
    }

    static void checksums(int size) {
        byte[] bytes = bytes(size + 9);
        Arrays.fill(bytes, 0, upTo(size), (byte) -1);
        ByteBuffer direct = ByteBuffer.allocateDirect(bytes.length).put(bytes);
        for (Checksum checksum : List.of(new CRC32(), new CRC32C(), new Adler32())) {
            checksum.update(bytes, upTo(9), size);
            note(checksum.getValue());
            checksum.update(RANDOM.nextInt());
            checksum.update(direct.position(upTo(9)));
            note(checksum.getValue());
        }
    }

    static void base64(int size) {
        byte[] bytes = bytes(size);
        note(Base64.getUrlDecoder().decode(Base64.getUrlEncoder().withoutPadding().encode(bytes)));
        note(Base64.getMimeDecoder().decode(Base64.getMimeEncoder().encode(bytes)));
        byte[] encoded = Base64.getEncoder().encode(bytes);
        note(encoded);
        if (size > 0) {
            encoded[upTo(encoded.length - 1)] = (byte) RANDOM.nextInt();
        }
        byte[] decoded = new byte[size + 3];
        try {
            note(Base64.getDecoder().decode(encoded, decoded));
        } catch (IllegalArgumentException refusal) {
            note(refusal.getMessage());
        }
        note(decoded);
    }

    /** Each of the 256 bytes at some place in a long text. What lies beyond the last whole group must stay untouched. */
    static void base64Alphabets() {
        for (int character = 0; character < 256; character++) {
            for (Base64.Decoder decoder : List.of(Base64.getDecoder(), Base64.getUrlDecoder())) {
                byte[] text = "Az09".repeat(80).getBytes();
                text[upTo(text.length - 1)] = (byte) character;
                byte[] decoded = new byte[text.length];
                try {
                    note(decoder.decode(text, decoded));
                } catch (IllegalArgumentException refusal) {
                    note(refusal.getMessage());
                }
                note(decoded);
            }
        }
    }

    static void digests(int size) throws GeneralSecurityException {
        byte[] bytes = bytes(size + 9);
        for (String name : List.of(
            "MD5",
            "SHA-1",
            "SHA-224",
            "SHA-256",
            "SHA-384",
            "SHA-512",
            "SHA3-224",
            "SHA3-512",
            "MD2"
        )) {
            MessageDigest digest = MessageDigest.getInstance(name);
            digest.update(bytes, 0, upTo(1) * upTo(Math.min(size, 200)));
            digest.update(bytes, upTo(9), size);
            note(digest.digest());
        }
    }

    static void ciphers(int size) throws GeneralSecurityException {
        var key = new SecretKeySpec(bytes(16 + 8 * upTo(2)), "AES");
        byte[] start = bytes(16);
        Arrays.fill(start, upTo(15), 15, (byte) -1); // So that the counter carries.
        byte[] plain = bytes(size);
        for (String mode : List.of("ECB/PKCS5Padding", "CBC/PKCS5Padding", "CTR/NoPadding", "GCM/NoPadding")) {
            var parameters = mode.startsWith("GCM") ? new GCMParameterSpec(128, start) : new IvParameterSpec(start);
            parameters = mode.startsWith("ECB") ? null : parameters;
            Cipher cipher = Cipher.getInstance("AES/" + mode);
            cipher.init(Cipher.ENCRYPT_MODE, key, parameters);
            byte[] secret = new byte[cipher.getOutputSize(size)];
            int cut = upTo(Math.min(size, 40));
            cipher.doFinal(plain, cut, size - cut, secret, cipher.update(plain, 0, cut, secret));
            note(secret);
            cipher.init(Cipher.DECRYPT_MODE, key, parameters);
            note(cipher.doFinal(secret));
            note(cipher.doFinal(secret, 0, secret.length, secret));
            note(secret);
        }
        // The modes' kernels know only AES.
        Cipher other = Cipher.getInstance("DES/CBC/PKCS5Padding");
        other.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(bytes(8), "DES"), new IvParameterSpec(bytes(8)));
        note(other.doFinal(plain, 0, size % 50));
    }

    static BigInteger number(int bits) {
        return upTo(3) == 0 ? BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE) : new BigInteger(bits, RANDOM);
    }

    static void bigIntegers(int size) {
        BigInteger left = number(8 * size);
        note(left.multiply(number(upTo(2000))).toByteArray());
        note(left.shiftLeft(upTo(99)).toByteArray());
        note(left.negate().shiftRight(upTo(99)).toByteArray());
        if (size >= LONG) {
            // Past the longest Montgomery product, the library reduces with mulAdd.
            note(number(17_000).modPow(BigInteger.valueOf(3), number(17_000 + upTo(64)).setBit(0)).toByteArray());
        } else if (size < 600) {
            note(left.multiply(left).toByteArray());
            note(left.modPow(number(40), number(1 + upTo(8 * size)).setBit(0)).toByteArray());
        }
    }

    static void check(String name, Round round) throws Exception {
        sum = 0;
        for (int i = 0; i < ROUNDS; i++) {
            round.run(i < ROUNDS / 2 ? i : upTo(1700));
        }
        Thread collector = new Thread(System::gc);
        collector.start();
        round.run(LONG + upTo(99));
        collector.join();
        System.out.println(name + " " + sum);
    }

    static void refused(Runnable action) {
        try {
            action.run();
            System.out.println("accepted");
        } catch (RuntimeException refusal) {
            System.out.println(refusal.getClass().getName());
        }
    }

    public static void main(String[] args) throws Exception {
        check("comparing and searching", Kernels::compareAndSearch);
        check("short searches", Kernels::searchShort);
        check("converting", Kernels::convert);
        check("arrays", Kernels::arrays);
        check("checksums", Kernels::checksums);
        check("Base64", Kernels::base64);
        base64Alphabets();
        check("digests", Kernels::digests);
        check("ciphers", Kernels::ciphers);
        check("big integers", Kernels::bigIntegers);
        refused(() -> "text".getChars(0, 4, new char[3], 0));
        refused(() -> Arrays.fill((int[]) null, 1));
        refused(() -> Arrays.fill(new long[4], 3, 2, 1));
        refused(() -> Arrays.fill(new double[4], -1, 2, 1));
        refused(() -> Arrays.fill(new char[4], 1, 5, 'x'));
        refused(() -> Arrays.fill(new Integer[4], "text"));
    }
}
