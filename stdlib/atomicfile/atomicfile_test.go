package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestFailedWriteLeavesTheOldFileAndNothingElse(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "new")
	path := filepath.Join(folder, "card.json")
	if err := WriteString(path, "old"); err != nil {
		t.Fatal(err)
	}
	broken := errors.New("broken")
	err := Write(path, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<16))
		return broken
	})
	content, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(folder)
	if !errors.Is(err, broken) || string(content) != "old" || len(entries) != 1 {
		t.Errorf("error %v, content %.10q, %d files", err, content, len(entries))
	}
}

func TestFolderIsNotReplaced(t *testing.T) {
	if err := WriteString(t.TempDir(), "text"); err == nil {
		t.Error("a folder was overwritten")
	}
}
