// Just enough JSON to talk to fairply. It reads any valid JSON, and does not notice every fault in other text.
#pragma once

#include <cstdio>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

struct Json {
    // A string's contents in UTF-8, or a number, true, false or null as it was written.
    std::string text;
    // An array's or an object's values.
    std::vector<Json> items;
    // An object's keys, in the order of its items.
    std::vector<std::string> keys;

    // An object's field. One that is missing is empty.
    const Json& operator[](std::string_view key) const {
        static const Json missing;
        for (std::size_t i = 0; i < keys.size(); i++) {
            if (keys[i] == key) return items[i];
        }
        return missing;
    }

    long long integer() const { return std::stoll(text); }

    static Json parse(std::string_view line) { return read_value(line); }

    // A string as JSON.
    static std::string quote(std::string_view plain) {
        std::string quoted = "\"";
        for (const char c : plain) {
            if (c == '"' || c == '\\' || static_cast<unsigned char>(c) < 0x20) {
                char escape[7];
                std::snprintf(escape, sizeof escape, "\\u%04x", static_cast<unsigned char>(c));
                quoted += escape;
            } else {
                quoted += c;
            }
        }
        return quoted + '"';
    }

private:
    // Each of these takes what it reads off the front of `rest`.

    static char take(std::string_view& rest) {
        if (rest.empty()) throw std::runtime_error("the JSON ends too early");
        const char first = rest.front();
        rest.remove_prefix(1);
        return first;
    }

    // Skips spaces, and then `wanted` if that comes next.
    static bool skip(std::string_view& rest, char wanted) {
        while (rest.substr(0, 1).find_first_of(" \t\r\n") == 0) take(rest);
        return !rest.empty() && rest.front() == wanted && take(rest);
    }

    static Json read_value(std::string_view& rest) {
        Json value;
        const bool is_object = skip(rest, '{');
        if (is_object || skip(rest, '[')) {
            while (!skip(rest, is_object ? '}' : ']')) {
                if (is_object) value.keys.push_back(read_value(rest).text);
                skip(rest, ':');
                value.items.push_back(read_value(rest));
                skip(rest, ',');
            }
        } else if (skip(rest, '"')) {
            for (char c; (c = take(rest)) != '"';) value.text += c == '\\' ? read_escape(rest) : std::string(1, c);
        } else {
            do value.text += take(rest);
            while (!rest.empty() && rest.substr(0, 1).find_first_of(",]} \t\r\n") != 0);
        }
        return value;
    }

    static std::string read_escape(std::string_view& rest) {
        const char letter = take(rest);
        const std::size_t control = std::string_view("bfnrt").find(letter);
        if (letter != 'u') return {control == std::string_view::npos ? letter : "\b\f\n\r\t"[control]};
        const auto unit = [&] {
            return std::stoul(std::string{take(rest), take(rest), take(rest), take(rest)}, nullptr, 16);
        };
        unsigned long code = unit();
        if (code >> 10 == 0x36 && skip(rest, '\\') && skip(rest, 'u')) {
            code = 0x10000 + ((code & 0x3ff) << 10) + (unit() & 0x3ff);
        }
        int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        std::string utf8(1, static_cast<char>("\x00\xc0\xe0\xf0"[more] | code >> (6 * more)));
        while (more--) utf8 += static_cast<char>(0x80 | (code >> (6 * more) & 0x3f));
        return utf8;
    }
};
