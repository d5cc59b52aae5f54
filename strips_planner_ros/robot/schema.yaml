# The JSON Schema of a robot's file.
$schema: https://json-schema.org/draft/2020-12/schema
title: A robot
type: object
required: [version, domain]
additionalProperties: false
properties:
  version: {const: 1}
  domain: {type: string}
  problem: {type: string}
  objects:
    type: object
    additionalProperties: {$ref: '#/$defs/name'}
  facts:
    type: array
    items: {type: string}
  planner: {type: object}
  frame: {$ref: '#/$defs/name'}
  poses:
    type: object
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        frame: {$ref: '#/$defs/name'}
        x: {$ref: '#/$defs/number'}
        y: {$ref: '#/$defs/number'}
        z: {$ref: '#/$defs/number'}
        roll: {$ref: '#/$defs/number'}
        pitch: {$ref: '#/$defs/number'}
        yaw: {$ref: '#/$defs/number'}
  tables:
    type: object
    additionalProperties: {type: object}
  regions:
    type: object
    additionalProperties:
      type: object
      required: [x, y]
      additionalProperties: false
      properties:
        x:
          type: array
          items: {$ref: '#/$defs/number'}
          minItems: 2
          maxItems: 2
        y:
          type: array
          items: {$ref: '#/$defs/number'}
          minItems: 2
          maxItems: 2
        z:
          type: array
          items: {$ref: '#/$defs/number'}
          minItems: 2
          maxItems: 2
  actions:
    type: object
    additionalProperties:
      if: {type: array}
      then:
        minItems: 1
        items: {$ref: '#/$defs/step'}
      else: {$ref: '#/$defs/step'}
  tracks:
    type: array
    items:
      if:
        required: [detections]
      then:
        type: object
        required: [topic]
        additionalProperties: false
        properties:
          detections: {$ref: '#/$defs/name'}
          topic: {$ref: '#/$defs/ros_name'}
          min_score: {$ref: '#/$defs/number'}
          max_age: {$ref: '#/$defs/positive'}
      else:
        type: object
        required: [object, topic, type]
        additionalProperties: false
        properties:
          object: {$ref: '#/$defs/name'}
          topic: {$ref: '#/$defs/ros_name'}
          type: {type: string}
          field: {type: string}
          max_age: {$ref: '#/$defs/positive'}
  perception:
    type: array
    items:
      type: object
      if:
        required: [inside]
      then:
        type: object
        additionalProperties: false
        properties:
          inside: {type: string}
      else:
        if:
          required: [near]
        then:
          type: object
          required: [within]
          additionalProperties: false
          properties:
            near: {type: string}
            within: {$ref: '#/$defs/positive'}
        else:
          if:
            required: ['on']
          then:
            type: object
            required: [within, height]
            additionalProperties: false
            properties:
              'on': {type: string}
              within: {$ref: '#/$defs/positive'}
              height: {$ref: '#/$defs/positive'}
          else:
            if:
              required: [threshold]
            then:
              type: object
              required: [topic, type, field]
              additionalProperties: false
              properties:
                threshold: {type: string}
                topic: {$ref: '#/$defs/ros_name'}
                type: {type: string}
                field: {type: string}
                max_age: {$ref: '#/$defs/positive'}
                above: {$ref: '#/$defs/number'}
                below: {$ref: '#/$defs/number'}
                hysteresis: {$ref: '#/$defs/number', minimum: 0}
            else:
              if:
                required: [number]
              then:
                type: object
                required: [topic, type, field]
                additionalProperties: false
                properties:
                  number: {type: string}
                  topic: {$ref: '#/$defs/ros_name'}
                  type: {type: string}
                  field: {type: string}
                  max_age: {$ref: '#/$defs/positive'}
              else:
                type: object
                required: [grasp, topic, joint, between]
                additionalProperties: false
                properties:
                  grasp: {type: string}
                  topic: {$ref: '#/$defs/ros_name'}
                  joint: {$ref: '#/$defs/name'}
                  between:
                    type: array
                    items: {$ref: '#/$defs/number'}
                    minItems: 2
                    maxItems: 2
                  max_age: {$ref: '#/$defs/positive'}
  manipulator:
    type: object
    required: [cell, trajectory, gripper]
    additionalProperties: false
    properties:
      cell: {type: string}
      joint_states: {$ref: '#/$defs/ros_name'}
      trajectory: {$ref: '#/$defs/ros_name'}
      gripper: {$ref: '#/$defs/ros_name'}
      gripper_type:
        enum: [ParallelGripperCommand, GripperCommand]
      effort: {$ref: '#/$defs/positive'}
$defs:
  number: {type: number, minimum: -1000000000.0, maximum: 1000000000.0}
  positive: {$ref: '#/$defs/number', exclusiveMinimum: 0}
  name:
    type: [string, number]
    minLength: 1
  ros_name: {type: string, maxLength: 200, pattern: '^/?[A-Za-z_][A-Za-z0-9_]*(/[A-Za-z_][A-Za-z0-9_]*)*$'}
  step:
    type: object
    if:
      required: [preset]
    then:
      properties:
        preset: {type: string}
        name: {$ref: '#/$defs/ros_name'}
        timeout: {$ref: '#/$defs/positive'}
    else:
      if:
        required: [action]
      then:
        type: object
        required: [type]
        additionalProperties: false
        properties:
          action: {$ref: '#/$defs/ros_name'}
          type: {type: string}
          message: {type: object}
          timeout: {$ref: '#/$defs/positive'}
          success: {type: object}
          accept:
            type: array
            items:
              enum: [succeeded, aborted]
      else:
        if:
          required: [service]
        then:
          type: object
          required: [type]
          additionalProperties: false
          properties:
            service: {$ref: '#/$defs/ros_name'}
            type: {type: string}
            message: {type: object}
            timeout: {$ref: '#/$defs/positive'}
            success: {type: object}
        else:
          if:
            required: [performer]
          then:
            type: object
            additionalProperties: false
            properties:
              performer: {$ref: '#/$defs/ros_name'}
              timeout: {$ref: '#/$defs/positive'}
          else:
            type: object
            required: [topic, type, halt]
            additionalProperties: false
            properties:
              topic: {$ref: '#/$defs/ros_name'}
              type: {type: string}
              message: {type: object}
              halt:
                anyOf:
                - {type: object}
                - {const: none}
              duration:
                type: [number, string]
              rate: {$ref: '#/$defs/positive'}
              joint_states: {$ref: '#/$defs/ros_name'}
