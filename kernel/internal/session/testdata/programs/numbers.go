// Arithmetic at the edges, strings and control flow.
package main

import (
	"fmt"
	"math"
	"math/big"
	"math/cmplx"
	"os"
	"time"
)

type Flag bool
type Bytes []byte
type Name string
type Letter byte
type Glyph rune

const (
	KB = 1 << (10 * (iota + 1))
	MB
	half, third = 1 / 2.0, 1 / 3
	huge        = 1 << 100
)

func main() {
	var small int8 = 127
	var u uint8 = 3
	var address uintptr = 5
	least, minusOne := math.MinInt64, -1
	small++
	fmt.Println(small, -small, u-4, -u, ^u, u<<7, small>>70, least/minusOne, least%minusOne, -address, ^address, address&^1, address<<u)
	fmt.Println(KB, MB, half, third, huge>>98, float32(0.1), float64(float32(0.1)), 'a'+1, 1<<u, 1e3)
	f, wide := -2.7, int64(1<<53+1<<29+1)
	fmt.Println(int(f), int8(f), uint8(small), uint64(small), float32(wide), float64(wide), float64(uint64(least)), float32(f)*3)
	zero := 0.0
	fmt.Println(-zero, 1/-zero, zero/zero, math.Signbit(-zero), math.Signbit(-0.0), zero == -zero, [1]float64{zero / zero} == [1]float64{zero / zero})
	z := complex(f, 1)
	fmt.Println(z*z, -z, z/2i, real(z), imag(complex64(z)), cmplx.Abs(z), z == z)

	var flag Flag = f < 0
	flag = !flag || Flag(u > 1)
	fmt.Printf("%T %v %v\n", flag, flag, flag == (u == 3))
	text := Name("héllo\xff")
	for i, r := range text {
		fmt.Print(i, string(r), " ")
	}
	raw := append(Bytes(text[:1]), "yz"...)
	fmt.Println(len(text), text[1], []rune(text), Name(raw), copy(raw, "Q"), string(raw), text+"!" < "i", string(rune(wide)))

	fmt.Println(string([]Letter{65}), []Letter(text[:1]), Name([]Glyph{66}), []Glyph("é"))

	n := 0
again:
	if n++; n < 3 {
		goto again
	}
	switch n {
	default:
		fmt.Print("default ")
		fallthrough
	case 1:
		fmt.Println("one")
	case 2:
	}
	var pointers []*int
	for i := 0; i < 4; i++ {
		pointers = append(pointers, &i)
		i++
	}
	grid := [2][2]int{1: {1: 4}}
	other, row := grid, &grid[1]
	row[0]++
	fmt.Println(*pointers[0], *pointers[1], grid, other, grid == other, len(row), row[:1], *new(n + 1), [2]byte(raw))

	factorial := big.NewInt(1)
	for i := range int64(25) {
		factorial.Mul(factorial, big.NewInt(i+1))
	}
	fmt.Println(factorial, 1500*time.Millisecond, time.Duration(n)*time.Hour/2, time.March, os.ModeDir|0o755)
}
