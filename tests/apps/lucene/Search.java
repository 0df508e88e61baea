import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.stream.Stream;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.queryparser.classic.QueryParser;
import org.apache.lucene.search.*;
import org.apache.lucene.store.*;

/** Every 20 lines of a file are one document. Hits are ordered by key, not by document number. */
public class Search {
    static final int PASSAGE_LINES = 20, THREADS = 2;
    static final String[] WORDS =
        ("thread lock value element method returns null exception specified object class " +
            "string index array task queue time stream buffer key map result state current number").split(" ");
    static final String[] FORMS = { "%s %s", "+%s +%s", "\"%s %s\"~4", "%s -%s", "%.3s* +%s", "%s~1 +%s" };
    static final Analyzer ANALYZER = new EnglishAnalyzer();

    public static void main(String[] args) throws Exception {
        List<Path> files;
        try (Stream<Path> walk = Files.walk(Path.of(args[0]))) {
            files = walk.filter(Files::isRegularFile).sorted().toList();
        }
        int queries = Integer.parseInt(args[1]);
        ExecutorService pool = Executors.newFixedThreadPool(THREADS);
        try (Directory directory = new MMapDirectory(Path.of("index"))) {
            try (
                IndexWriter writer = new IndexWriter(directory, new IndexWriterConfig(ANALYZER).setRAMBufferSizeMB(4))
            ) {
                List<Future<Integer>> jobs = new ArrayList<>();
                for (int i = 0; i < files.size(); i++) {
                    int number = i;
                    jobs.add(pool.submit(() -> index(writer, number, files.get(number))));
                }
                int documents = 0;
                for (Future<Integer> job : jobs) {
                    documents += job.get();
                }
                writer.forceMerge(1);
                System.out.println("documents " + documents);
            }
            try (DirectoryReader reader = DirectoryReader.open(directory)) {
                System.out.println("tokens " + reader.getSumTotalTermFreq("text"));
                IndexSearcher searcher = new IndexSearcher(reader);
                List<Callable<String>> jobs = new ArrayList<>();
                for (int i = 0; i < THREADS; i++) {
                    Random random = new Random(i);
                    jobs.add(() -> search(searcher, random, queries));
                }
                for (Future<String> job : pool.invokeAll(jobs)) {
                    System.out.println(job.get());
                }
            }
        } finally {
            pool.shutdown();
        }
    }

    static int index(IndexWriter writer, int number, Path file) throws Exception {
        List<String> lines = Files.readAllLines(file);
        int documents = 0;
        for (int at = 0; at < lines.size(); at += PASSAGE_LINES, documents++) {
            String text = String.join("\n", lines.subList(at, Math.min(at + PASSAGE_LINES, lines.size())));
            Document document = new Document();
            document.add(new TextField("text", text, Field.Store.YES));
            document.add(new IntPoint("line", at));
            document.add(new NumericDocValuesField("key", number * 100_000L + at));
            writer.addDocument(document);
        }
        return documents;
    }

    static String search(IndexSearcher searcher, Random random, int queries) throws Exception {
        QueryParser parser = new QueryParser("text", ANALYZER);
        Sort order = new Sort(SortField.FIELD_SCORE, new SortField("key", SortField.Type.LONG));
        long hits = 0, checksum = 0;
        for (int i = 0; i < queries; i++) {
            Query words = parser.parse(
                String.format(
                    FORMS[i % FORMS.length],
                    WORDS[random.nextInt(WORDS.length)],
                    WORDS[random.nextInt(WORDS.length)]
                )
            );
            Query query = new BooleanQuery.Builder()
                .add(words, BooleanClause.Occur.MUST)
                .add(IntPoint.newRangeQuery("line", 0, 500 + random.nextInt(3000)), BooleanClause.Occur.FILTER)
                .build();
            hits += searcher.count(query);
            for (ScoreDoc hit : searcher.search(query, 3, order).scoreDocs) {
                checksum = checksum * 31 + searcher.doc(hit.doc).get("text").hashCode();
            }
        }
        return "hits " + hits + " checksum " + checksum;
    }
}
