package patch

import (
	"fmt"
	"testing"
)

const mixed = `diff --git a/old name.py b/new name.py
similarity index 100%
rename from old name.py
rename to new name.py
diff --git a/a.py b/a.py
--- a/a.py
+++ b/a.py
@@ -1,1 +1,1 @@
-x = 1` + "\r\n" + `+x = 2` + "\r\n" + `@@ -10,1 +10,1 @@
-# Old words.
+# New words.
diff --git a/README.md b/README.md
deleted file mode 100644
--- a/README.md
+++ /dev/null
@@ -1,1 +0,0 @@
-Hello.
diff --git a/b.sql b/b.sql
--- a/b.sql
+++ b/b.sql
@@ -5,1 +5,1 @@
--- a comment
+select 1
\ No newline at end of file
`

func TestPatchIsReadAndWrittenExactly(t *testing.T) {
	p := Read(mixed)
	if got := fmt.Sprintf("%q %d", p.Paths(), p.Size()); got != `["README.md" "a.py" "b.sql" "new name.py" "old name.py"] 7` {
		t.Errorf("got %s", got)
	}
	if p.String() != mixed {
		t.Errorf("got %s", p)
	}
}

// As git diff --binary prints a changed file, a new one, a deleted one and a new mode.
const binary = `diff --git a/a.bin b/a.bin
index bdc955b7b2e610ad5a72302b139a2e6cb325519a..8352675d67aed6625ece79af41c27fdb4ee2e867 100644
GIT binary patch
literal 3
KcmZQzWC8#H2LJ>B

literal 2
JcmZQz1ONa700IC2

diff --git a/b.py b/b.py
index d00491f..0cfbf08 100644
--- a/b.py
+++ b/b.py
@@ -1,1 +1,1 @@
-1
+2
diff --git a/c.bin b/c.bin
new file mode 100644
index 0000000000000000000000000000000000000000..f76dd238ade08917e6712764a16a22005a50573d
GIT binary patch
literal 1
IcmZPo000310RR91

literal 0
HcmV?d00001

diff --git a/e.bin b/e.bin
deleted file mode 100644
index a903574af00b573ad9bdb2bccf8d93ed00c675de..0000000000000000000000000000000000000000
GIT binary patch
literal 0
HcmV?d00001

literal 2
JcmZQz1^@sB00aO4

diff --git a/m.sh b/m.sh
old mode 100644
new mode 100755
diff --git a/n.py b/n.py
new file mode 100644
index 0000000..e69de29
diff --git a/z.py b/z.py
index d00491f..0cfbf08 100644
--- a/z.py
+++ b/z.py
@@ -1,1 +1,1 @@
-1
+2
diff --git a/zz.bin b/zz.bin
new file mode 100644
index 0000000000000000000000000000000000000000..549c57749cb66e8609c040c3247ff0f62a8e2dd7
GIT binary patch
literal 2
JcmZQz2LJ#G00;m8

literal 0
HcmV?d00001

`

func TestBinaryFilesAreReadAndWrittenExactly(t *testing.T) {
	p := Read(binary)
	if got := fmt.Sprint(p.Paths(), p.Size()); got != "[a.bin b.py c.bin e.bin m.sh n.py z.py zz.bin] 4" {
		t.Errorf("got %s", got)
	}
	if p.String() != binary {
		t.Errorf("got %s", p)
	}
}

func TestOnlyCodeIsOmitted(t *testing.T) {
	var got []string
	for _, omission := range Read(mixed).Omissions() {
		got = append(got, fmt.Sprint(omission.Place, " ", len(omission.Rest), omission.Rest.Size()))
	}
	if fmt.Sprint(got) != "[a.py:1 4 5 b.sql:5 3 5]" {
		t.Errorf("got %v", got)
	}
	if got := Read(mixed)[:3].Omissions(); got != nil {
		t.Errorf("one hunk of code gives %v", got)
	}
}

func TestProseIsNoDiff(t *testing.T) {
	for _, text := range []string{"", "I could not find the bug.", "--- \n", "@@ -1 +1 @@\n-a\n+b\n"} {
		if p, err := Parse(text); err == nil {
			t.Errorf("%q gives %v", text, p.Paths())
		}
	}
}
