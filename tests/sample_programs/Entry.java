import java.io.BufferedReader;
import java.io.InputStreamReader;

/** Plays the first sign. It holds as many megabytes as its argument says, and makes garbage. */
public class Entry {
    public static void main(String[] args) throws Exception {
        byte[][] kept = new byte[10 * Integer.parseInt(args[0])][];
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = in.readLine()) != null; ) {
            boolean start = line.contains("\"start\"");
            for (int i = 0; !start && i < kept.length; i++) kept[i] = new byte[100_000];
            System.out.println(start ? "{\"protocol\": 1}" : "{\"move\": 1}");
        }
    }
}
