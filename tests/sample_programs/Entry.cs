// Plays the first sign. It holds as many megabytes as its argument says, and makes garbage.
using System;
using System.Threading.Tasks;

var kept = new byte[20 * int.Parse(args[0])][];
while (Console.ReadLine() is string line) {
    var start = line.Contains("\"start\"");
    if (!start) Task.Run(() => { for (var i = 0; i < kept.Length; i++) Array.Fill(kept[i] = new byte[50_000], (byte)1); }).Wait();
    Console.WriteLine(start ? "{\"protocol\": 1}" : "{\"move\": 1}");
}
