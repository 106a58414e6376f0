// Package calibration holds only tests: the study that measures, on simulated
// data, how often each test raises a false alarm and each interval covers the
// truth. docs/methods/error-rates.md gives its command and its results.
package calibration
