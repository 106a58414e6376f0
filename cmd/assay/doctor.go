package main

import (
	"github.com/spf13/cobra"

	"github.com/assay-kernel/assay/harness"
	"github.com/assay-kernel/assay/kernel/doctor"
)

func doctorCommand() *cobra.Command {
	var cluster harness.ContainerOptions
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check the cache, Jupyter, Docker and the cluster",
		Long: `Check the cache, Jupyter, Docker and the cluster, and give the remedy for each that does not work.
A card needs only the cache, so a part that is absent is no fault.
The exit status is 1 if a part is set up but broken.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return doctor.Run(command.Context(), command.OutOrStdout(), cluster)
		},
	}
	command.Flags().StringVar(&cluster.KubeContext, "kube-context", "", "check this `context` of the kubeconfig, not the current one")
	command.Flags().StringVar(&cluster.KubeNamespace, "kube-namespace", "", "check this `namespace`, not the context's")
	return command
}
