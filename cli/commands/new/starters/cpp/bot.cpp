#include <iostream>
#include <random>
#include <string>

#include "json.hpp"

struct Choice {
    std::string move;
    // A JSON object, which is stored with the move. A search would add "depth", "score" and "nodes".
    std::string info = "{}";
};

// Chooses one of turn["legal"]. turn["state"] is the position: in Connect Four,
// turn["state"]["board"].items[0].text is the top row.
Choice choose(const Json& turn) {
    // The most that this move may take. Under a clock such as 10s+100ms, it has to last the whole game.
    const long long time_ms = turn["time_ms"].integer();
    const std::string note = "a random move, with " + std::to_string(time_ms) + " ms left";
    static std::mt19937 random{std::random_device{}()};
    const auto& legal = turn["legal"].items;
    return {legal[random() % legal.size()].text, R"({"note":)" + Json::quote(note) + "}"};
}

int main() {
    // std::endl flushes, without which the arbiter would never see the line.
    // Add "games":["connect4"] to play only some games.
    std::cout << R"({"type":"hello","protocol":1,"ready":true,"version":"1","name":)" << Json::quote("starter") << "}"
              << std::endl;
    for (std::string line; std::getline(std::cin, line);) {
        const Json message = Json::parse(line);
        if (message["type"].text == "game_start") {
            // No clock runs until this is sent, so get ready for the game here.
            std::cout << R"({"type":"ready","game_id":)" << Json::quote(message["game_id"].text) << "}" << std::endl;
        } else if (message["type"].text == "turn") {
            const auto [move, info] = choose(message);
            std::cout << R"({"type":"move","game_id":)" << Json::quote(message["game_id"].text)
                      << R"(,"ply":)" << message["ply"].text << R"(,"move":)" << Json::quote(move)
                      << R"(,"info":)" << info << "}" << std::endl;
        }
    }
}
