import java.sql.*;
import java.util.*;
import org.sqlite.Collation;
import org.sqlite.Function;

/** Moves strings and blobs across JNI, and has SQLite call back into Java and throw. */
public class Sensors {
    static class Reverse extends Function {
        @Override
        protected void xFunc() throws SQLException {
            result(new StringBuilder(value_text(0)).reverse().toString());
        }
    }

    static class BlobSum extends Function.Aggregate {
        private long sum;

        @Override
        protected void xStep() throws SQLException {
            sum += Arrays.hashCode(value_blob(0));
        }

        @Override
        protected void xFinal() throws SQLException {
            result(sum);
        }
    }

    static class Caseless extends Collation {
        @Override
        protected int xCompare(String a, String b) {
            return a.compareToIgnoreCase(b);
        }
    }

    public static void main(String[] args) throws Exception {
        int rows = Integer.parseInt(args[0]);
        try (
            Connection db = DriverManager.getConnection("jdbc:sqlite:sensors.db");
            Statement sql = db.createStatement()
        ) {
            Function.create(db, "reverse", new Reverse());
            Function.create(db, "blobsum", new BlobSum());
            Collation.create(db, "caseless", new Caseless());
            sql.execute("pragma synchronous = off");
            sql.execute("create table reading(id integer primary key, place text, level real, raw blob)");
            db.setAutoCommit(false);

            Random random = new Random(1);
            String[] places = { "Oslo", "Z\u00fcrich", "\u6771\u4eac", "lima" };
            PreparedStatement insert = db.prepareStatement("insert into reading values(?, ?, ?, ?)");
            for (int id = 0; id < rows; id++) {
                byte[] raw = new byte[1 + random.nextInt(48)];
                random.nextBytes(raw);
                insert.setInt(1, id);
                insert.setString(2, places[random.nextInt(places.length)] + random.nextInt(500));
                insert.setDouble(3, random.nextInt(4000) / 8.0);
                insert.setBytes(4, raw);
                insert.executeUpdate();
            }
            db.commit();

            int rejected = 0;
            for (int id = 0; id < rows; id += 100) {
                try {
                    sql.executeUpdate("insert into reading(id) values(" + id + ")");
                } catch (SQLException duplicate) {
                    rejected++;
                }
            }
            System.out.println("rejected " + rejected);

            long checksum = 0;
            PreparedStatement find = db.prepareStatement("select reverse(place), level, raw from reading where id = ?");
            for (int i = 0; i < rows; i++) {
                find.setInt(1, random.nextInt(rows));
                try (ResultSet row = find.executeQuery()) {
                    row.next();
                    checksum =
                        checksum * 31 +
                        Objects.hash(row.getString(1), row.getDouble(2), Arrays.hashCode(row.getBytes(3)));
                }
            }
            System.out.println("lookups " + checksum);

            try (
                ResultSet row = sql.executeQuery(
                    "select count(distinct place collate caseless), sum(level), blobsum(raw) from " +
                    "reading where id % 4 = 0"
                )
            ) {
                row.next();
                System.out.println(
                    "places " + row.getInt(1) + " level " + row.getDouble(2) + " blobs " + row.getLong(3)
                );
            }
        }
    }
}
