// Plays the first sign. It holds as many megabytes as its argument says, and makes garbage.
package main

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"strconv"
)

func main() {
	megabytes, _ := strconv.Atoi(os.Args[1])
	kept := make([][]byte, 10*megabytes)
	lines := bufio.NewScanner(os.Stdin)
	lines.Scan()
	fmt.Println(`{"protocol": 1}`)
	for lines.Scan() {
		for i := range kept {
			kept[i] = bytes.Repeat([]byte{1}, 100_000)
		}
		fmt.Println(`{"move": 1}`)
	}
}
