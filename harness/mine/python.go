package mine

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-kernel/assay/stdlib/table"
)

var (
	pythonPackaging = []string{"pyproject.toml", "setup.py", "setup.cfg"}
	pythonManifests = anywhere(append([]string{"*requirements*.txt", "requirements/*.txt"}, pythonPackaging...)...)
	pytestModule    = regexp.MustCompile(`(^|/)(test_[^/]*|[^/]*_test|tests)\.py$`)
	pytestID        = regexp.MustCompile(`^[^:]+\.py(::| - |$)`)
)

// pipInstall takes an image without pip to have all that the tests need. The
// project is installed in place, so that the tests see a patch. Its version is
// given, since there are no tags to work it out from.
const pipInstall = `python3 -m pip --version || exit 0
for list in requirements.txt requirements[-_/]{base,dev,test,tests,testing}.txt {dev,test}[-_]requirements.txt tests/requirements.txt; do
	[[ ! -f $list ]] || python3 -m pip install -r "$list"
done
if [[ -f setup.py ]] || grep -qsE '^\[(project|build-system)\]' pyproject.toml; then
	SETUPTOOLS_SCM_PRETEND_VERSION=999 PDM_BUILD_SCM_VERSION=999 PBR_VERSION=999 python3 -m pip install -e '.[dev,test,tests,testing]'
fi
for group in dev test tests testing; do
	if sed -n '/^\[dependency-groups\]/,/^\[/p' pyproject.toml 2>/dev/null | grep -q "^$group *="; then
		python3 -m pip install 'pip>=25.1'
		python3 -m pip install --group $group
	fi
done`

// pythonProject runs the test modules that the commit changes. If it changes only
// their data or fixtures, it runs the nearest folder of modules.
func pythonProject(s *split, o Options) (project, bool) {
	targets := slices.DeleteFunc(s.testPaths(), func(file string) bool { return !pytestModule.MatchString(file) || !s.after.Has(file) })
	if len(targets) == 0 {
		targets = nearestTests(s)
	}
	if len(targets) == 0 {
		return project{}, false
	}
	folder, _ := nearest(path.Dir(targets[0]), func(folder string) bool {
		return slices.ContainsFunc(pythonPackaging, func(name string) bool { return s.before.Has(path.Join(folder, name)) })
	})
	targets = slices.DeleteFunc(targets, func(target string) bool { return !within(target, folder) })
	targets = table.Each(targets, func(target string) string {
		if target = relative(target, folder); strings.HasPrefix(target, "-") {
			return "./" + target
		}
		return target
	})

	// This also finds a package that is newer than the installation.
	importPath := path.Join("/testbed", folder)
	if source := path.Join(folder, "src"); s.after[source].ID != "" && !s.after.Has(source+"/__init__.py") {
		importPath += ":" + path.Join("/testbed", source)
	}
	tools := []string{"ENV PIP_NO_CACHE_DIR=1 PIP_BREAK_SYSTEM_PACKAGES=1 PIP_DISABLE_PIP_VERSION_CHECK=1"}
	if o.Install == "" {
		tools = append(tools, runLine("python3 -c 'import pytest' || python3 -m pip install pytest"))
	}
	return project{
		folder: folder, baseImage: "python:3.12-bookworm", manifests: pythonManifests, tools: tools,
		install: pipInstall,
		finish:  []string{"ENV PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=" + strconv.Quote(importPath)},
		test:    "python3 -m pytest -rA --tb=short --color=no --maxfail=0 --continue-on-collection-errors " + quote(targets...),
		// This parser keeps the blanks in an id.
		parser: "parse_log_pytest_v2", testID: pytestID,
	}, true
}

func nearestTests(s *split) []string {
	modules := s.after.Files(pytestModule.MatchString)
	for _, file := range s.testPaths() {
		if pytestModule.MatchString(file) {
			continue // it was deleted
		}
		inside := func(folder string) []string {
			return slices.DeleteFunc(slices.Clone(modules), func(module string) bool { return !within(module, folder) })
		}
		if folder, ok := nearest(path.Dir(file), func(folder string) bool { return len(inside(folder)) > 0 }); ok && (folder != "." || path.Dir(file) == ".") {
			return inside(folder)
		}
	}
	return nil
}
