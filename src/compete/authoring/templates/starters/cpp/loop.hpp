// Talks to the referee, in one line of JSON at a time. Your own code goes in bot.cpp.
#pragma once
#include <cstring>
#include <iostream>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

struct Json {
    std::vector<Json> items;        // Of an array, or the values of an object.
    std::vector<std::string> keys;  // Of an object.
    std::string source;             // As it was written.

    size_t size() const { return items.size(); }
    bool is_null() const { return source == "null"; }
    bool truth() const { return source == "true"; }
    double number() const { return std::stod(source); }
    const Json& operator[](size_t index) const { return items.at(index); }
    const Json& operator[](const std::string& key) const {
        for (size_t i = keys.size(); i--;)
            if (keys[i] == key) return items[i];
        throw std::out_of_range("no key " + key);
    }

    std::string text() const {
        if (source[0] != '"') return source;
        std::string out;
        for (size_t i = 1; i + 1 < source.size(); i++) {
            if (source[i] != '\\') out += source[i];
            else if (source[++i] == 'u')  // The referee writes only control characters this way.
                out += char(std::stoi(source.substr(i + 1, 4), nullptr, 16)), i += 4;
            else if (size_t at = std::string("bfnrt").find(source[i]); at < 5) out += "\b\f\n\r\t"[at];
            else out += source[i];
        }
        return out;
    }

    static Json parse(const std::string& text) {
        const char* at = text.c_str();
        return read(at);
    }

private:
    static char next(const char*& at) {
        at += std::strspn(at, " \t\r\n,:");
        return *at ? *at : throw std::invalid_argument("the JSON ends too soon");
    }

    static Json read(const char*& at) {
        Json value;
        const char first = next(at), *start = at++;
        if (first == '[' || first == '{') {
            while (next(at) != ']' && *at != '}') {
                if (first == '{') value.keys.push_back(read(at).text());
                value.items.push_back(read(at));
            }
            at++;
        } else if (first == '"') {
            while (*at && *at++ != '"') at += at[-1] == '\\' && *at;
        } else {
            at += std::strcspn(at, " \t\r\n,]}");
        }
        value.source.assign(start, at);
        return value;
    }
};

std::mt19937 rng;  // It has the referee's seed, so that a match can be repeated.

Json choose(const Json& view, const Json& moves, const Json& match);

int main() {
    std::ios::sync_with_stdio(false);
    std::string line;
    if (!std::getline(std::cin, line)) return 0;
    Json match = Json::parse(line);
    const size_t lasting = match.size();
    rng.seed(match["seed"].number());
    std::cout << "{\"protocol\": 1}" << std::endl;
    while (std::getline(std::cin, line)) {
        Json request = Json::parse(line);
        match.keys.resize(lasting), match.items.resize(lasting);
        for (auto& key : request.keys) match.keys.push_back(key);
        for (auto& item : request.items) match.items.push_back(std::move(item));
        const Json& moves = match[match["legal_moves"].is_null() ? "sample_moves" : "legal_moves"];
        const Json move = choose(match["view"], moves, match);
        std::cout << "{\"move\": " << move.source << "}" << std::endl;
    }
}
