// Counts triangles: twinbench verify triangle-count --candidate "exec:java Triangles.java"
// With the argument "wrong", it takes for granted that each edge has its lower end first.

import java.io.*;
import java.nio.*;
import java.util.*;

public class Triangles {
    static InputStream requests;
    static OutputStream replies;

    public static void main(String[] arguments) throws IOException {
        requests = new BufferedInputStream(new FileInputStream(System.getenv("TWINBENCH_REQUESTS")));
        replies = new BufferedOutputStream(new FileOutputStream(System.getenv("TWINBENCH_REPLIES")));
        boolean wrong = Arrays.asList(arguments).contains("wrong");
        long[] edges = {};
        long vertices = 0, answer = 0;
        for (String line; (line = readLine()) != null; replies.flush()) {
            String[] words = line.split(" ");
            switch (words[0]) {
                case "hello" -> say("hello java=" + Runtime.version());
                case "input" -> {
                    edges = readIntegers(words[1]);
                    vertices = readIntegers(words[2])[0];
                    say("ready");
                }
                case "solve" -> {
                    answer = count(edges, (int) vertices, wrong);
                    say("done");
                }
                case "answer" -> {
                    say("answer count=int64[]");
                    replies.write(ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN).putLong(answer).array());
                }
                default -> say("error no such request");
            }
        }
    }

    /** Each edge points to its higher end, so each triangle is met once, from its lowest corner. */
    static long count(long[] edges, int vertices, boolean wrong) {
        int[] start = new int[vertices + 2], heads = new int[edges.length / 2];
        for (int i = 0; i < edges.length; i += 2) start[(int) edges[tail(edges, i, wrong)] + 2]++;
        for (int v = 2; v < start.length; v++) start[v] += start[v - 1];
        for (int i = 0; i < edges.length; i += 2) {
            int tail = tail(edges, i, wrong);
            heads[start[(int) edges[tail] + 1]++] = (int) edges[tail ^ 1];
        }
        boolean[] marked = new boolean[vertices];
        long found = 0;
        for (int u = 0; u < vertices; u++) {
            for (int i = start[u]; i < start[u + 1]; i++) marked[heads[i]] = true;
            for (int i = start[u]; i < start[u + 1]; i++)
                for (int j = start[heads[i]]; j < start[heads[i] + 1]; j++) if (marked[heads[j]]) found++;
            for (int i = start[u]; i < start[u + 1]; i++) marked[heads[i]] = false;
        }
        return found;
    }

    static int tail(long[] edges, int i, boolean wrong) {
        return wrong || edges[i] < edges[i + 1] ? i : i + 1;
    }

    static String readLine() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int next; (next = requests.read()) != '\n'; line.append((char) next)) if (next < 0) return null;
        return line.toString();
    }

    /** The cells of a value that is described as, say, edges=int64[5,2]. */
    static long[] readIntegers(String description) throws IOException {
        int cells = 1;
        for (String size : description.replaceAll(".*\\[|]", "").split(","))
            if (!size.isEmpty()) cells *= Integer.parseInt(size);
        long[] values = new long[cells];
        ByteBuffer.wrap(requests.readNBytes(8 * cells)).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer().get(values);
        return values;
    }

    static void say(String line) throws IOException {
        replies.write((line + "\n").getBytes());
    }
}
