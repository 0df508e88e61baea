/** Methods that are called once and become hot in a loop, with locks, handlers, stack values and many locals live. */
public class OnStackReplacement {
    static final int N = 4_000_000;
    static final Object OUTER = new Object();
    static int contended;

    static synchronized String withLocks() throws InterruptedException {
        Object local = new Object();
        long sum = 0;
        Thread rival = new Thread(() -> {
            synchronized (OUTER) {
                contended = contended * 10 + 2;
            }
        });
        synchronized (OUTER) {
            synchronized (local) {
                synchronized (OUTER) {
                    for (int i = 0; i < N; i++) {
                        sum += i ^ (sum >> 7);
                        if (i == N / 2) {
                            rival.start();
                        }
                        if (i == N - 9) {
                            local.wait(1);
                        }
                    }
                }
            }
            contended = contended * 10 + 1;
        }
        rival.join();
        return sum + " order " + contended + " " + Thread.holdsLock(local) + " " + Thread.holdsLock(OUTER);
    }

    static String throwsOutOfLock() {
        int[] lock = new int[N];
        int i = 0;
        try {
            synchronized (lock) {
                for (;; i++) {
                    lock[i] = i;
                }
            }
        } catch (ArrayIndexOutOfBoundsException e) {
            return i + " " + lock[N - 1] + " " + Thread.holdsLock(lock);
        }
    }

    static String manyLocals(byte b, long l, float f, String s) {
        {
            Object dead = new int[5];
            s += ((int[]) dead).length;
        }
        long reused = 0x7f00_0000_0008L; // takes the slot that held a reference
        int i0 = 1, i1 = 2, i2 = 3, i3 = 4, i4 = 5, i5 = 6, i6 = 7, i7 = 8;
        long l0 = 9, l1 = 10, l2 = 11, l3 = 12, l4 = 13, l5 = 14, l6 = 15;
        double d0 = 1, d1 = 2, d2 = 3;
        Object o0 = "p", o1 = new StringBuilder("q"), o2 = null;
        for (int i = 0; i < N; i++) {
            int t = i0;
            i0 = i1 + i;
            i1 = i2;
            i2 = i3 ^ t;
            i3 = i4;
            i4 = i5 << i6;
            i5 = i6 / (i7 | 1) + i;
            i6 = i7;
            i7 = t;
            long u = l0;
            l0 = l1 + i4;
            l1 = l2;
            l2 = l3 * 3;
            l3 = l4 >>> i;
            l4 = l5 + u;
            l5 = l6 % (u | 1);
            l6 = u + i0;
            double e = d0;
            d0 = d1;
            d1 = d2 * 0.5 + (i2 & 7);
            d2 = e;
            Object o = o0;
            o0 = o1;
            o1 = o2;
            o2 = o;
            if (i == N - 1000) {
                System.gc();
            }
        }
        return (
            b +
            " " +
            l +
            " " +
            f +
            " " +
            s +
            " " +
            reused +
            " " +
            (i0 + i1 + i2 + i3 + i4 + i5 + i6 + i7) +
            " " +
            (l0 ^ l1 ^ l2 ^ l3 ^ l4 ^ l5 ^ l6) +
            " " +
            (d0 + d1 + d2) +
            o0 +
            o1 +
            o2
        );
    }

    static long nested() { // entering at the innermost loop makes the outer ones irreducible
        long sum = 0;
        outer: for (int a = 0; a < 6; a++) {
            for (int b = a; b < 6; b++) {
                for (int c = 0; c < N / 8; c++) {
                    sum = sum * 3 + (a ^ b ^ c);
                    if (b == 4 && c == 777) {
                        continue outer;
                    }
                }
                sum >>= 1;
            }
        }
        return sum;
    }

    static double stackNotEmpty(int mode) {
        return (
            0.25 * mode +
            (1L << 40) +
            switch (mode) {
                case 1 -> {
                    long sum = 0;
                    for (int i = 0; i < N; i++) {
                        sum += i % 7;
                    }
                    yield sum;
                }
                default -> 0;
            }
        );
    }

    static long inFinally() {
        long sum = 0;
        try {
            try {
                throw new IllegalStateException("pending");
            } finally {
                for (int i = 0; i < N; i++) {
                    sum += i * 3L;
                }
            }
        } catch (IllegalStateException e) {
            return sum + e.getMessage().length();
        }
    }

    static long recursive(int depth) {
        long sum = depth;
        for (int i = 0; i < N / 4; i++) {
            sum += i == N / 8 && depth > 0 ? recursive(depth - 1) : i & depth;
        }
        return sum;
    }

    public static void main(String[] args) throws InterruptedException {
        System.out.println(withLocks());
        System.out.println(throwsOutOfLock());
        System.out.println(manyLocals((byte) -2, Long.MIN_VALUE, -0f, "s"));
        System.out.println(nested() + " " + stackNotEmpty(1) + " " + inFinally() + " " + recursive(5));
    }
}
