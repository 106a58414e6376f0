package data

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
)

// pinList has a line for each public file: the group that entries know it by,
// then its repository, commit, path, sha256 and size.
//
//go:embed pins.tsv
var pinList string

// pins returns the files of the groups.
func pins(groups ...string) []pin {
	var found []pin
	for line := range strings.Lines(pinList) {
		if fields := strings.Split(strings.TrimSpace(line), "\t"); slices.Contains(groups, fields[0]) {
			size, _ := strconv.Atoi(fields[5]) // a wrong size fails the download's check
			found = append(found, pin{repository: fields[1], commit: fields[2], path: fields[3], sha256: fields[4], size: size})
		}
	}
	return found
}

// pinned returns the only file of a group.
func pinned(group string) pin { return pins(group)[0] }
