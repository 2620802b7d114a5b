import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

public class Bot {
    static final Random RANDOM = new Random();

    // Returns one of turn.get("legal"). turn.get("state") is the position: in Connect Four,
    // turn.get("state").get("board").items().get(0).text() is the top row.
    static String choose(Json turn, Map<String, Object> info) {
        // The most that this move may take. Under a clock such as 10s+100ms, it has to last the whole game.
        long timeMs = turn.get("time_ms").integer();
        // The info is stored with the move. A search would add "depth", "score" and "nodes".
        info.put("note", "a random move");
        info.put("time_left_ms", timeMs);
        List<Json> legal = turn.get("legal").items();
        return legal.get(RANDOM.nextInt(legal.size())).text();
    }

    // The protocol is in UTF-8, whatever the locale. Without the flush, the arbiter might never see the line.
    static void send(Map<String, Object> message) {
        System.out.writeBytes(Json.write(message).concat("\n").getBytes(UTF_8));
        System.out.flush();
    }

    public static void main(String[] args) throws IOException {
        // Add "games", List.of("connect4") to play only some games.
        send(Map.of("type", "hello", "protocol", 1, "name", "starter", "version", "1", "ready", true));
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line; (line = input.readLine()) != null; ) {
            Json message = Json.parse(line);
            String type = message.get("type").text();
            String gameId = message.get("game_id").text();
            if (type.equals("game_start")) {
                // No clock runs until this is sent, so get ready for the game here.
                send(Map.of("type", "ready", "game_id", gameId));
            } else if (type.equals("turn")) {
                Map<String, Object> info = new LinkedHashMap<>();
                String move = choose(message, info);
                long ply = message.get("ply").integer();
                send(Map.of("type", "move", "game_id", gameId, "ply", ply, "move", move, "info", info));
            }
        }
    }
}
