package mine

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/assay-kernel/assay/stdlib/table"
)

var goManifests = anywhere("go.mod", "go.sum", "go.work", "go.work.sum")

// compile fills Go's build cache with what the tests of some packages need. It
// runs none of their code, and what does not build is left for the tests to show.
func compile(packages ...string) string {
	return "go list -e -deps -test -export " + quote(packages...) + " >/dev/null || true"
}

// goProject runs the packages whose tests, or whose tests' data, the commit changes.
func goProject(s *split, o Options) (project, bool) {
	tested := map[string]bool{}
	for _, file := range s.after.Files(isGoTest) {
		tested[path.Dir(file)] = true
	}
	var module string
	var folders []string
	for _, file := range s.testPaths() {
		folder, ok := nearest(path.Dir(file), func(folder string) bool { return tested[folder] })
		isData := strings.Contains("/"+file, "/testdata/") || testData.MatchString(file)
		if !ok || (path.Ext(file) != ".go" && !isData) || (isGoTest(file) && folder != path.Dir(file)) {
			continue
		}
		top, ok := nearest(folder, func(folder string) bool { return s.before.Has(path.Join(folder, "go.mod")) })
		if ok && (module == "" || top == module) && !slices.Contains(folders, folder) {
			module, folders = top, append(folders, folder)
		}
	}
	if len(folders) == 0 {
		return project{}, false
	}
	packages := table.Each(folders, func(folder string) string { return goPackage(folder, module) })
	return project{
		folder: module, baseImage: "golang:1.26-bookworm", manifests: goManifests, modules: o.Install == "",
		tools: []string{
			"ENV GOTOOLCHAIN=local GOFLAGS=-vet=off",
			runLine("go list -deps -export testing testing/internal/testdeps >/dev/null"),
		},
		install: compile(sharedPackages(module, o.Paths)...),
		finish:  []string{runLine(compile(packages...))},
		// A test that a patch adds could have the name of one that the task adds,
		// and the package would then not build.
		owned: "rm -f " + strings.Join(table.Each(folders, func(folder string) string { return quote("./"+folder) + "/*_test.go" }), " "),
		restored: s.before.Files(func(file string) bool {
			return strings.HasSuffix(file, "_test.go") && slices.Contains(folders, path.Dir(file))
		}),
		test: goTest(packages), parser: "parse_log_gotest",
	}, true
}

func isGoTest(file string) bool {
	return strings.HasSuffix(file, "_test.go") && !strings.Contains("/"+file, "/testdata/")
}

func goPackage(folder, module string) string {
	if folder == module {
		return "."
	}
	return "./" + relative(folder, module)
}

// sharedPackages are those that any task of a module may change.
func sharedPackages(module string, paths []string) (patterns []string) {
	for _, p := range paths {
		if strings.HasSuffix(p, ".go") {
			p = path.Dir(p)
		}
		if within(p, module) {
			patterns = append(patterns, goPackage(p, module)+"/...")
		}
	}
	if len(patterns) == 0 {
		return []string{"./..."}
	}
	return patterns
}

// severalPackages puts the package before each test's name, as in
// "./store::TestOpen", since two packages may have a test of one name. It does so
// in the log, which SWE-bench's own parser can then still read.
const severalPackages = `(
code=0
for package in %s; do
	go test -v -count=1 "$package" 2>&1 | sed -E 's#^( *--- (PASS|FAIL|SKIP): )(Test|Example|Fuzz)#\1'"$package"'::\3#' || code=1
done
exit $code
)`

func goTest(packages []string) string {
	if len(packages) == 1 {
		return "go test -v -count=1 " + quote(packages...)
	}
	return fmt.Sprintf(severalPackages, quote(packages...))
}
