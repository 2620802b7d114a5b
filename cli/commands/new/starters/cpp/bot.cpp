#include <iostream>
#include <random>
#include <string>

#include "json.hpp"

// Returns one of turn["legal"], before turn["time_ms"] has passed. turn["state"] is the position: in Connect Four,
// turn["state"]["board"].items[0].text is the top row.
std::string choose(const Json& turn) {
    static std::mt19937 random{std::random_device{}()};
    const auto& legal = turn["legal"].items;
    return legal[random() % legal.size()].text;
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
            const std::string move = choose(message);
            std::cout << R"({"type":"move","game_id":)" << Json::quote(message["game_id"].text)
                      << R"(,"ply":)" << message["ply"].text << R"(,"move":)" << Json::quote(move) << "}" << std::endl;
        }
    }
}
