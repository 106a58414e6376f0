package main

import "strings"

const module = "github.com/assay-kernel/assay"

var standard = strings.Fields(`
	archive/tar archive/zip bufio bytes compress/gzip compress/zlib
	container/heap container/list container/ring context
	crypto/md5 crypto/rand crypto/sha1 crypto/sha256 crypto/sha512
	encoding encoding/base64 encoding/binary encoding/csv encoding/hex encoding/json encoding/xml
	errors fmt hash hash/crc32 hash/fnv html html/template
	image image/color image/color/palette image/draw image/gif image/jpeg image/png
	io io/fs io/ioutil log log/slog math math/big math/bits math/cmplx math/rand math/rand/v2
	net/http net/url os os/exec path path/filepath reflect regexp runtime sort strconv strings
	sync sync/atomic text/scanner text/tabwriter text/template time
	unicode unicode/utf16 unicode/utf8`)

var gonum = strings.Fields(`
	gonum.org/v1/gonum/floats gonum.org/v1/gonum/mat gonum.org/v1/gonum/mathext gonum.org/v1/gonum/optimize
	gonum.org/v1/gonum/stat gonum.org/v1/gonum/stat/combin gonum.org/v1/gonum/stat/distmv
	gonum.org/v1/gonum/stat/distuv gonum.org/v1/gonum/stat/sampleuv
	gonum.org/v1/plot gonum.org/v1/plot/font gonum.org/v1/plot/palette
	gonum.org/v1/plot/plotter gonum.org/v1/plot/plotutil gonum.org/v1/plot/text
	gonum.org/v1/plot/vg gonum.org/v1/plot/vg/draw gonum.org/v1/plot/vg/vgimg gonum.org/v1/plot/vg/vgsvg`)

// ownPatterns finds assay's packages, of which isPublic keeps those for cells.
var ownPatterns = []string{
	module + "/dsl/...", module + "/stdlib/...", module + "/harness/...",
	module + "/data/...", module + "/kernel/display/...", module + "/kernel/course",
}

func isPublic(path, name string) bool {
	return name != "main" && !strings.HasSuffix(name, "test") && name != "testenv" &&
		!strings.Contains(path+"/", "/internal/")
}
