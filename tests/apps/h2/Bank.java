import java.math.BigDecimal;
import java.sql.*;
import java.util.*;
import java.util.concurrent.*;

/** Transfers commute, so the final state does not depend on how the threads interleave. */
public class Bank {
    static final String URL = "jdbc:h2:./bank;DEFAULT_LOCK_TIMEOUT=60000";
    static final int ACCOUNTS = 2000, TELLERS = 4;

    public static void main(String[] args) throws Exception {
        int transfers = Integer.parseInt(args[0]);
        try (Connection db = DriverManager.getConnection(URL); Statement sql = db.createStatement()) {
            sql.execute(
                "create table account(id int primary key, branch int, owner varchar(40), balance decimal(14,2))"
            );
            sql.execute(
                "create table transfer(id bigint primary key, src int references account, dst int, " +
                "amount decimal(14,2))"
            );
            sql.execute(
                "insert into account select x - 1, mod(x, 5), 'owner-' || x, 1000 from system_range(1, " +
                ACCOUNTS +
                ")"
            );

            List<Callable<Integer>> tellers = new ArrayList<>();
            for (int i = 0; i < TELLERS; i++) {
                int id = i;
                tellers.add(() -> teller(id, transfers));
            }
            ExecutorService pool = Executors.newFixedThreadPool(TELLERS);
            List<Future<Integer>> results = pool.invokeAll(tellers);
            pool.shutdown();
            for (Future<Integer> result : results) {
                System.out.println("committed " + result.get());
            }

            print(sql, "select count(*), sum(balance), sum(balance * id) from account");
            print(
                sql,
                "select branch, count(*), sum(amount) from transfer join account a on a.id = src " +
                "group by branch order by branch"
            );
            print(
                sql,
                "select owner, balance, rank() over (order by balance desc) from account order by " +
                "balance desc, id limit 3"
            );
        }
    }

    static int teller(int id, int transfers) throws SQLException {
        Random random = new Random(id);
        int committed = 0;
        try (Connection db = DriverManager.getConnection(URL)) {
            db.setAutoCommit(false);
            PreparedStatement add = db.prepareStatement("update account set balance = balance + ? where id = ?");
            PreparedStatement log = db.prepareStatement("insert into transfer values(?, ?, ?, ?)");
            PreparedStatement history = db.prepareStatement("select count(*), max(amount) from transfer where src = ?");
            for (int i = 0; i < transfers; i++) {
                int src = random.nextInt(ACCOUNTS), dst = random.nextInt(ACCOUNTS);
                BigDecimal amount = BigDecimal.valueOf(random.nextInt(10_000), 2);
                // Rows are locked in key order, which rules out deadlock.
                update(add, src <= dst ? amount.negate() : amount, Math.min(src, dst));
                update(add, src <= dst ? amount : amount.negate(), Math.max(src, dst));
                update(log, (long) i * TELLERS + id, src, dst, amount);
                history.setInt(1, src);
                try (ResultSet row = history.executeQuery()) {
                    if (!row.next() || row.getInt(1) == 0) {
                        throw new IllegalStateException("own insert not visible");
                    }
                }
                if (random.nextInt(20) == 0) {
                    db.rollback();
                } else {
                    db.commit();
                    committed++;
                }
            }
        }
        return committed;
    }

    static void update(PreparedStatement statement, Object... values) throws SQLException {
        for (int i = 0; i < values.length; i++) {
            statement.setObject(i + 1, values[i]);
        }
        statement.executeUpdate();
    }

    static void print(Statement sql, String query) throws SQLException {
        try (ResultSet rows = sql.executeQuery(query)) {
            while (rows.next()) {
                System.out.println(rows.getString(1) + " " + rows.getString(2) + " " + rows.getString(3));
            }
        }
    }
}
