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
