apiVersion: v2
name: shop
description: A small chart for Flux to deploy
version: 1.0.0
appVersion: "7.1"
