apiVersion: v2
name: shop
description: A release of mixed kinds, for comparing genstamp wait with helm --wait
version: 1.0.0
