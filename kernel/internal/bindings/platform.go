package bindings

import (
	"go/constant"
	"go/token"
	"go/types"
	"os"
	"runtime"
)

// hostConstants are those whose values differ between operating systems. The
// embedded type information has Linux's.
var hostConstants = map[string]map[string]any{
	"os": {
		"O_RDONLY": os.O_RDONLY, "O_WRONLY": os.O_WRONLY, "O_RDWR": os.O_RDWR, "O_APPEND": os.O_APPEND,
		"O_CREATE": os.O_CREATE, "O_EXCL": os.O_EXCL, "O_SYNC": os.O_SYNC, "O_TRUNC": os.O_TRUNC,
		"DevNull": os.DevNull, "PathSeparator": os.PathSeparator, "PathListSeparator": os.PathListSeparator,
	},
	"path/filepath": {"Separator": os.PathSeparator, "ListSeparator": os.PathListSeparator},
	"runtime":       {"GOOS": runtime.GOOS, "GOARCH": runtime.GOARCH},
}

// declareHostConstants comes before reading the package's type information,
// which leaves alone the names that are already declared.
func declareHostConstants(pkg *types.Package) {
	for name, value := range hostConstants[pkg.Path()] {
		var kind types.BasicKind
		var exact constant.Value
		switch value := value.(type) {
		case int:
			kind, exact = types.Int, constant.MakeInt64(int64(value))
		case rune:
			kind, exact = types.UntypedRune, constant.MakeInt64(int64(value))
		case string:
			kind, exact = types.UntypedString, constant.MakeString(value)
		}
		pkg.Scope().Insert(types.NewConst(token.NoPos, pkg, name, types.Typ[kind], exact))
	}
}
