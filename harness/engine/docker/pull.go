package docker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/distribution/reference"
	"github.com/docker/cli/cli/config"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/api/types/registry"
	"github.com/docker/docker/pkg/jsonmessage"

	"github.com/assay-kernel/assay/stdlib/progress"
)

func (e *Engine) pull(ctx context.Context, name string) error {
	user, err := login(name)
	if err != nil {
		return err
	}
	encoded, err := registry.EncodeAuthConfig(user)
	if err != nil {
		return err
	}
	messages, err := e.client.ImagePull(ctx, name, image.PullOptions{RegistryAuth: encoded})
	if err != nil {
		return err
	}
	return follow(ctx, "Pulling "+name+", MiB", messages)
}

// login returns what `docker login` saved for an image's registry, in Docker's
// configuration or with its credential helper.
func login(name string) (registry.AuthConfig, error) {
	named, err := reference.ParseNormalizedNamed(name)
	if err != nil {
		return registry.AuthConfig{}, err
	}
	settings, err := config.Load(os.Getenv(config.EnvOverrideConfigDir))
	if err != nil {
		return registry.AuthConfig{}, err
	}
	saved, err := settings.GetAuthConfig(reference.Domain(named))
	if err != nil {
		return registry.AuthConfig{}, fmt.Errorf("cannot read the saved login: %w", err)
	}
	return registry.AuthConfig{
		Username: saved.Username, Password: saved.Password, ServerAddress: saved.ServerAddress,
		IdentityToken: saved.IdentityToken, RegistryToken: saved.RegistryToken,
	}, nil
}

// follow reads a pull's or a build's messages to their end, and reports the
// bytes downloaded. A failure arrives as a message, after the call itself has
// succeeded.
func follow(ctx context.Context, label string, messages io.ReadCloser) error {
	defer messages.Close()
	defer progress.Report(ctx, label, 1, 1)
	progress.Report(ctx, label, 0, 1)
	layers := map[string]jsonmessage.JSONProgress{}
	for decoder := json.NewDecoder(messages); ; {
		var message jsonmessage.JSONMessage
		switch err := decoder.Decode(&message); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case message.Error != nil:
			return message.Error
		case message.Status == "Downloading" && message.Progress != nil:
			layers[message.ID] = *message.Progress
			var done, total int64
			for _, layer := range layers {
				done, total = done+layer.Current, total+max(layer.Current, layer.Total)
			}
			// Rounding the total up keeps the bar open while layers are unpacked.
			progress.Report(ctx, label, int(done>>20), int(total>>20)+1)
		}
	}
}
