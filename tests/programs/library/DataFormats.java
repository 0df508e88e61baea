import java.awt.*;
import java.awt.image.BufferedImage;
import java.beans.*;
import java.io.*;
import java.math.BigInteger;
import java.nio.charset.Charset;
import java.nio.file.*;
import java.security.*;
import java.text.*;
import java.time.*;
import java.time.format.*;
import java.util.*;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.zip.*;
import javax.crypto.Cipher;
import javax.crypto.spec.*;
import javax.imageio.ImageIO;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.stream.*;

/** Parts of the class library that lean on reflection, generated classes, resources and native libraries. */
public class DataFormats {
    static class Unserializable {
        int made = 5;
    }

    @SuppressWarnings("serial")
    static class Node extends Unserializable implements Serializable {
        private final String name;
        private transient int dropped = 9;
        Node next = this;

        Node(String name) {
            this.name = name;
            made = 6;
        }
    }

    record Pair(String left, long right) implements Serializable {}

    static Object copy(Object object) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new ObjectOutputStream(bytes).writeObject(object);
        return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    static String digest(byte[] bytes) throws Exception {
        return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes), 0, 8);
    }

    static void serialization() throws Exception {
        Node node = (Node) copy(new Node("first"));
        System.out.println(
            List.of(
                node.name,
                node.made,
                node.dropped,
                node.next == node,
                ObjectStreamClass.lookup(Node.class).getSerialVersionUID()
            )
        );
        System.out.println(
            copy(
                List.of(
                    new Pair("a", 1),
                    EnumSet.of(Month.MAY),
                    new TreeMap<>(Map.of(1, int[].class)),
                    Duration.ofDays(2)
                )
            )
        );
        int step = 3;
        System.out.println(
            ((IntUnaryOperator) copy((IntUnaryOperator & Serializable) value -> value + step)).applyAsInt(4)
        );
        ByteArrayOutputStream xml = new ByteArrayOutputStream();
        try (XMLEncoder encoder = new XMLEncoder(xml)) {
            encoder.writeObject(new ArrayList<>(List.of(new Point(1, 2), new Date(0), "text")));
        }
        System.out.println(digest(xml.toByteArray()));
    }

    static void stylesheet() throws Exception {
        String sheet =
            """
            <stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform"><output method="text"/>
            <template match="/"><for-each select="//item"><sort select="@price" data-type="number"/>
            <value-of select="concat(., ':', @price * 2, ' ')"/></for-each></template></stylesheet>""";
        StringWriter result = new StringWriter();
        TransformerFactory.newInstance()
            .newTransformer(new StreamSource(new StringReader(sheet)))
            .transform(
                new StreamSource(
                    new StringReader("<list><item price='10'>tea</item><item price='9.5'>milk</item></list>")
                ),
                new StreamResult(result)
            );
        System.out.println(result);
    }

    static void texts() throws Exception {
        ZonedDateTime time = Instant.ofEpochSecond(1_700_000_000).atZone(ZoneId.of("Asia/Kolkata"));
        for (Locale locale : List.of(Locale.GERMANY, Locale.JAPAN, Locale.forLanguageTag("ar-EG"))) {
            String text =
                DateTimeFormatter.ofLocalizedDateTime(FormatStyle.FULL).withLocale(locale).format(time) +
                NumberFormat.getCurrencyInstance(locale).format(-1234.5);
            System.out.println(
                digest(text.getBytes(Charset.forName("GB18030"))) +
                " " +
                digest(Normalizer.normalize(text, Normalizer.Form.NFKD).getBytes(Charset.forName("Shift_JIS")))
            );
        }
        System.out.println(
            Character.getName(0x1F600) + " " + Collator.getInstance(Locale.FRANCE).compare("côte", "coté")
        );
    }

    static void archives() throws Exception {
        try (java.nio.file.FileSystem zip = FileSystems.newFileSystem(Path.of("data.zip"), Map.of("create", "true"))) {
            Files.copy(
                FileSystems.getFileSystem(java.net.URI.create("jrt:/")).getPath(
                    "/modules/java.base/java/lang/Void.class"
                ),
                zip.getPath("Void.class")
            );
        }
        try (ZipFile zip = new ZipFile("data.zip")) {
            System.out.println(
                Arrays.equals(
                    zip.getInputStream(zip.getEntry("Void.class")).readAllBytes(),
                    Void.class.getResourceAsStream("Void.class").readAllBytes()
                )
            );
        }
    }

    static void cryptography() throws Exception {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        cipher.init(
            Cipher.ENCRYPT_MODE,
            new SecretKeySpec(new byte[32], "AES"),
            new GCMParameterSpec(128, new byte[12])
        );
        System.out.println(digest(cipher.doFinal(new byte[10_000])));
        KeyPair keys = KeyPairGenerator.getInstance("Ed25519").generateKeyPair();
        SignedObject signed = new SignedObject("message", keys.getPrivate(), Signature.getInstance("Ed25519"));
        System.out.println(
            signed.verify(keys.getPublic(), Signature.getInstance("Ed25519")) +
            " " +
            BigInteger.TWO.pow(200).nextProbablePrime()
        );
    }

    static void images() throws Exception {
        BufferedImage image = new BufferedImage(64, 64, BufferedImage.TYPE_INT_RGB);
        Graphics2D graphics = image.createGraphics();
        graphics.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
        graphics.setPaint(new GradientPaint(0, 0, Color.RED, 64, 64, Color.BLUE));
        graphics.fillOval(4, 4, 56, 40);
        for (String format : List.of("png", "jpeg", "gif")) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            ImageIO.write(image, format, bytes);
            System.out.println(
                digest(bytes.toByteArray()) +
                " " +
                ImageIO.read(new ByteArrayInputStream(bytes.toByteArray())).getRGB(30, 20)
            );
        }
    }

    public static void main(String[] args) throws Exception {
        System.setProperty("java.awt.headless", "true");
        serialization();
        stylesheet();
        texts();
        archives();
        cryptography();
        images();
    }
}
