// physsim's vectors and shapes in Jolt's terms.
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/CylinderShape.h>
#include <Jolt/Physics/Collision/Shape/EmptyShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/Shape/StaticCompoundShape.h>

#include <array>

#include "adapter.hpp"

inline JPH::Vec3 to(phys_vec3 v) { return {v.x, v.y, v.z}; }

inline JPH::Quat to(phys_quat q) { return JPH::Quat(q.x, q.y, q.z, q.w).Normalized(); }

inline phys_vec3 from(JPH::Vec3 v) { return {v.GetX(), v.GetY(), v.GetZ()}; }

// Builds each distinct shape once.
class Shapes {
  public:
    JPH::ShapeRefC leaf(const phys_adapter_shape &s) {
        const phys_vec3 &half = s.half_extents;
        JPH::ShapeRefC &slot =
            leaves[{s.type, s.surface, {s.radius, s.half_height, half.x, half.y, half.z}}];
        return slot ? slot : slot = make(s);
    }

    // A child's user data is its place among the body's colliders.
    JPH::ShapeRefC whole(const phys_adapter_body &body) {
        if (body.collider_count == 0) {
            return new JPH::EmptyShape;
        }
        JPH::StaticCompoundShapeSettings compound; // With one child it makes no compound.
        for (uint32_t i = 0; i < body.collider_count; i++) {
            const phys_adapter_collider &c = *body.colliders[i];
            compound.AddShape(to(c.pose.position), to(c.pose.rotation), leaf(*c.shape), i);
        }
        return create(compound);
    }

  private:
    std::map<std::tuple<int, uint32_t, std::array<float, 5>>, JPH::ShapeRefC> leaves;

    static JPH::ShapeRefC create(const JPH::ShapeSettings &settings) {
        JPH::ShapeSettings::ShapeResult result = settings.Create();
        if (result.HasError()) {
            throw Lack{"a way to build one of the shapes"};
        }
        return result.Get();
    }

    static JPH::ShapeRefC make(const phys_adapter_shape &s) {
        float most = STOCK ? JPH::cDefaultConvexRadius : 0.001f;
        float rounding = std::min(most, inner_radius(s) / 2);
        switch (s.type) {
        case PHYS_SHAPE_SPHERE: return create(JPH::SphereShapeSettings(s.radius));
        case PHYS_SHAPE_BOX: return create(JPH::BoxShapeSettings(to(s.half_extents), rounding));
        case PHYS_SHAPE_CAPSULE: return create(JPH::CapsuleShapeSettings(s.half_height, s.radius));
        case PHYS_SHAPE_CYLINDER:
            return create(JPH::CylinderShapeSettings(s.half_height, s.radius, rounding));
        case PHYS_SHAPE_HULL: {
            JPH::Array<JPH::Vec3> points;
            for (uint32_t i = 0; i < s.vertex_count; i++) {
                points.push_back(to(s.vertices[i]));
            }
            return create(JPH::ConvexHullShapeSettings(points, most));
        }
        default: return make_mesh(s);
        }
    }

    static JPH::ShapeRefC make_mesh(const phys_adapter_shape &s) {
        JPH::VertexList points;
        JPH::IndexedTriangleList triangles;
        for (uint32_t i = 0; i < s.vertex_count; i++) {
            points.emplace_back(s.vertices[i].x, s.vertices[i].y, s.vertices[i].z);
        }
        for (size_t i = 0; i < 3 * size_t(s.triangle_count); i += 3) {
            triangles.emplace_back(s.indices[i], s.indices[i + 1], s.indices[i + 2], 0);
        }
        return create(JPH::MeshShapeSettings(std::move(points), std::move(triangles)));
    }
};
