// Package store keeps on disk what containers did, and who started them.
//
// Format 1 is the folder harness/v1 of the cache:
//
//	results/KEY.json      how a job ended, and the hash of its log
//	logs/SHA256.log       a log, byte for byte
//	owners/ENGINE/OWNER   locked by a process for as long as it runs containers
//
// A change to this layout, to the records or to what a key covers takes a new
// number, so that versions of assay never misread each other.
package store

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/assay-kernel/assay/harness/engine"
	"github.com/assay-kernel/assay/stdlib/cache"
)

const format = "v1"

// Store is the harness's part of the cache. Several processes may share it.
type Store struct{ folder string }

// Open returns the store in the cache.
func Open() (Store, error) {
	folder, err := cache.Path("harness", format)
	return Store{folder}, err
}

// Key names a job by all that can change its result. Labels cannot.
func Key(job engine.Job) string {
	hash := sha256.New()
	limits := job.Limits
	fmt.Fprintf(hash, "%q %q %q %t %d %d %d %d", job.Image, job.Script, job.Files, job.Network,
		limits.Time, limits.MemoryBytes, limits.Processes, limits.LogBytes)
	return fmt.Sprintf("%x", hash.Sum(nil))
}

type record struct {
	Log         string `json:"log_sha256"`
	LogCut      bool   `json:"log_cut"`
	ExitCode    int    `json:"exit_code"`
	TimedOut    bool   `json:"timed_out"`
	OutOfMemory bool   `json:"out_of_memory"`
}

// Load returns a saved result. One that is damaged counts as absent.
func (s Store) Load(key string) (engine.Result, bool) {
	var r record
	text, err := os.ReadFile(s.resultPath(key))
	if err != nil || json.Unmarshal(text, &r) != nil {
		return engine.Result{}, false
	}
	log, err := os.ReadFile(s.logPath(r.Log))
	if err != nil || digest(log) != r.Log {
		return engine.Result{}, false
	}
	return engine.Result{Log: log, LogCut: r.LogCut, ExitCode: r.ExitCode, TimedOut: r.TimedOut, OutOfMemory: r.OutOfMemory}, true
}

// Save writes a result and its log.
func (s Store) Save(key string, result engine.Result) error {
	text, err := json.Marshal(record{digest(result.Log), result.LogCut, result.ExitCode, result.TimedOut, result.OutOfMemory})
	if err != nil {
		return err
	}
	if err := s.SaveLog(result.Log); err != nil {
		return err
	}
	return cache.Write(s.resultPath(key), text)
}

// SaveLog writes a log that has no result to go with it.
func (s Store) SaveLog(log []byte) error { return cache.Write(s.LogPath(log), log) }

// LogPath is where a log is once it is saved.
func (s Store) LogPath(log []byte) string { return s.logPath(digest(log)) }

// Forget drops a result, so that its job is run again. The log stays.
func (s Store) Forget(key string) { _ = os.Remove(s.resultPath(key)) }

func (s Store) resultPath(key string) string { return filepath.Join(s.folder, "results", key+".json") }

func (s Store) logPath(hash string) string { return filepath.Join(s.folder, "logs", hash+".log") }

func digest(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }
