package dimensions

import (
	"context"

	"github.com/assay-kernel/assay/stdlib/internal/latent"
	"github.com/assay-kernel/assay/stdlib/responses"
)

// FindNearCopies lists the systems that [Test] would set aside, without the test.
func FindNearCopies(ctx context.Context, m *responses.Responses, options Options) ([]NearCopy, error) {
	all, err := latent.Hierarchical(ctx, m, options.Fit.Latent(), need)
	if err != nil {
		return nil, err
	}
	r := &Result{fit: all}
	_, err = r.setAsideNearCopies(ctx)
	return r.NearCopies, err
}
