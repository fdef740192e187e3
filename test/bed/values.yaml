# What the README's install sets. A test's own values replace these.
ownGroups: [example.com]
image: {repository: genstamp} # The stand-in for the kubelet runs the programs of this clone for it.
